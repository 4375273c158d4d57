package io.baton.verify;

import static com.tngtech.archunit.base.DescribedPredicate.describe;
import static com.tngtech.archunit.base.DescribedPredicate.not;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.belongToAnyOf;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAnyPackage;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;

import com.tngtech.archunit.core.domain.JavaAccess;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.lang.syntax.elements.ClassesShould;
import java.net.InetAddress;
import java.util.Arrays;
import java.util.SplittableRandom;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ArchitectureTest {
  /** A directory of test classes, or a jar of them that one module shares with others. */
  private static final Pattern TEST_CODE =
      Pattern.compile(".*(/test-classes/|-tests?(/|\\.jar)).*");

  static final JavaClasses CLASSES =
      new ClassFileImporter()
          .withImportOption(location -> !location.matches(TEST_CODE))
          .importPackages("io.baton");

  @ParameterizedTest
  @CsvSource({
    "runtime,  runtime",
    "protocol, protocol runtime",
    "remote,   remote protocol runtime",
    "doctor,   doctor remote protocol runtime",
    "transfer, transfer net node store remote protocol runtime",
    "simulator, simulator protocol runtime",
    "store,    store",
    "lua,      lua",
    "cluster,  cluster remote protocol runtime",
    "node,     node cluster lua store remote protocol runtime",
    "net,      net remote protocol runtime",
    "server,   server net node cluster lua store remote protocol runtime",
    "controller, controller doctor net cluster remote protocol runtime",
    "proxy,    proxy net remote protocol runtime",
    "client,   client",
    "testkit,  testkit server net node remote protocol runtime",
    "cli,      cli doctor transfer controller proxy server net node cluster lua store remote"
        + " protocol runtime"
  })
  void aModuleUsesOnlyThoseBelowIt(String module, String allowed) {
    String[] packages =
        Arrays.stream(allowed.split(" ", -1)).map(ArchitectureTest::tree).toArray(String[]::new);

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
                .and(not(belongToAnyOf(InetAddress.class))))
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
