package io.baton.verify;

import static com.tngtech.archunit.base.DescribedPredicate.describe;
import static com.tngtech.archunit.base.DescribedPredicate.not;
import static com.tngtech.archunit.core.domain.JavaAccess.Predicates.target;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.belongToAnyOf;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAnyPackage;
import static com.tngtech.archunit.core.domain.properties.CanBeAnnotated.Predicates.annotatedWith;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;
import static java.util.Map.entry;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.JavaAccess;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.domain.JavaPackage;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.lang.syntax.elements.ClassesShould;
import io.baton.store.memory.Internal;
import java.net.InetAddress;
import java.nio.channels.ReadableByteChannel;
import java.util.Arrays;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class ArchitectureTest {
  /** A directory of test classes, or a jar of them that one module shares with others. */
  private static final Pattern TEST_CODE =
      Pattern.compile(".*(/test-classes/|-tests?(/|\\.jar)).*");

  static final JavaClasses CLASSES =
      new ClassFileImporter()
          .withImportOption(location -> !location.matches(TEST_CODE))
          .importPackages("io.baton");

  /** Each module but verify, and the others that it may use. */
  private static final Map<String, String> MAY_USE =
      Map.ofEntries(
          entry("runtime", ""),
          entry("protocol", "runtime"),
          entry("remote", "protocol runtime"),
          entry("doctor", "remote protocol runtime"),
          entry("transfer", "net node store remote protocol runtime"),
          entry("simulator", "protocol runtime"),
          entry("store", ""),
          entry("lua", ""),
          entry("cluster", "remote protocol runtime"),
          entry("node", "cluster lua store remote protocol runtime"),
          entry("net", "remote protocol runtime"),
          entry("server", "net node cluster lua store remote protocol runtime"),
          entry("controller", "doctor net cluster remote protocol runtime"),
          entry("proxy", "net remote protocol runtime"),
          entry("client", ""),
          entry("testkit", "server net node remote protocol runtime"),
          entry(
              "cli",
              "doctor transfer controller proxy server net node cluster lua store remote protocol"
                  + " runtime"));

  /** The modules whose code is on the class path, so that a new one cannot go unchecked. */
  static Stream<String> modules() {
    return CLASSES.getPackage("io.baton").getSubpackages().stream()
        .map(JavaPackage::getRelativeName)
        .filter(module -> !module.equals("verify"))
        .sorted();
  }

  @Test
  void everyModuleIsChecked() {
    assertThat(modules()).containsExactlyInAnyOrderElementsOf(MAY_USE.keySet());
  }

  @Test
  void noPackagesFormACycle() {
    slices().matching("io.baton.(**)").should().beFreeOfCycles().check(CLASSES);
  }

  @Test
  void rawAddressesStayInsideTheStore() {
    noClasses()
        .that()
        .resideOutsideOfPackage(tree("store"))
        .should()
        .dependOnClassesThat(annotatedWith(Internal.class))
        .orShould()
        .accessTargetWhere(target(annotatedWith(Internal.class)))
        .check(CLASSES);
  }

  @ParameterizedTest
  @MethodSource("modules")
  void aModuleUsesOnlyThoseBelowIt(String module) {
    String[] packages =
        Arrays.stream((module + " " + MAY_USE.get(module)).strip().split(" ", -1))
            .map(ArchitectureTest::tree)
            .toArray(String[]::new);
    noClasses()
        .that()
        .resideInAPackage(tree(module))
        .should()
        .dependOnClassesThat(
            resideInAnyPackage("io.baton..").and(not(resideInAnyPackage(packages))))
        .check(CLASSES);
  }

  @Test
  void ratisStaysBehindTheControllersLog() {
    noClasses()
        .that()
        .resideOutsideOfPackage(tree("controller.raft"))
        .should()
        .dependOnClassesThat()
        .resideInAPackage("org.apache.ratis..")
        .check(CLASSES);
  }

  @Test
  void simulatedCodeOpensNoSocket() {
    simulatedCodeNever()
        .dependOnClassesThat(
            resideInAnyPackage("java.net..", "javax.net..", "java.nio.channels..", "io.netty..")
                // An address and a source of bytes, neither of which opens anything.
                .and(not(belongToAnyOf(InetAddress.class, ReadableByteChannel.class))))
        .check(CLASSES);
    simulatedCodeNeverUses("java.net.InetAddress.(get(All)?ByName|get.*Host(Name)?|isReachable)");
  }

  @Test
  void simulatedCodeTouchesNoFile() {
    simulatedCodeNeverUses(
        "java.io.(File|RandomAccessFile).*",
        "java.nio.file.(Files|FileSystem).*",
        "java.nio.file.Path.(toFile|toRealPath|register)",
        "java.lang.System.(in|out|err)",
        "org.slf4j.LoggerFactory.*");
  }

  @Test
  void simulatedCodeReadsNoClock() {
    simulatedCodeNeverUses(
        "java.lang.System.(currentTimeMillis|nanoTime)",
        "java.time.*.now",
        "java.time.(Clock|InstantSource).*",
        "java.util.(Date|Calendar).*");
  }

  @Test
  void simulatedCodeRunsNoThread() {
    simulatedCodeNeverUses(
        "java.lang.(Thread|ProcessBuilder).*",
        "java.lang.ref.Cleaner.*",
        "java.util.Timer.*",
        // A future that is never waited for, and has no executor, is only a list of callbacks.
        "java.util.concurrent.(?!TimeUnit|CompletableFuture|CompletionException).*",
        "java.util.concurrent.CompletableFuture.(.*Async|.*Timeout|.*Executor|get|join)",
        "java.*.(parallel|parallelStream|sleep|wait)");
  }

  @Test
  void simulatedCodeSeedsEveryGenerator() {
    simulatedCodeNever().callConstructor(SplittableRandom.class).check(CLASSES);
  }

  @Test
  void simulatedCodeHasNoRandomnessOfItsOwn() {
    simulatedCodeNeverUses(
        "java.util.(Random|IdentityHashMap).*",
        "java.security.SecureRandom.*",
        "java.util.random.RandomGenerator(Factory.*|.of|.getDefault)",
        "java.lang.(Strict)?Math.random",
        "java.lang.System.identityHashCode",
        "java.util.UUID.randomUUID");
  }

  private static void simulatedCodeNeverUses(String... members) {
    Pattern forbidden = Pattern.compile(String.join("|", members));
    simulatedCodeNever()
        .accessTargetWhere(
            describe(forbidden.pattern(), access -> forbidden.matcher(name(access)).matches()))
        .check(CLASSES);
  }

  private static String name(JavaAccess<?> access) {
    return access.getTargetOwner().getName() + "." + access.getName();
  }

  private static ClassesShould simulatedCodeNever() {
    return noClasses()
        .that()
        .resideInAnyPackage(
            tree("simulator"),
            tree("cluster"),
            "io.baton.remote",
            tree("remote.topology"),
            tree("node"),
            tree("controller.balance"),
            tree("controller.model"),
            tree("controller.survey"),
            tree("controller.plan"),
            tree("controller.job"))
        .should();
  }

  private static String tree(String module) {
    return "io.baton." + module + "..";
  }
}
