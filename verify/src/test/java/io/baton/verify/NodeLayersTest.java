package io.baton.verify;

import static com.tngtech.archunit.base.DescribedPredicate.not;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAnyPackage;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.classes;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;

import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** The layers of the node, as docs/architecture.md draws them. */
class NodeLayersTest {
  private static final String NODE = "io.baton.node";

  /** From the bottom up. The wiring, in the node's own package, is above them all. */
  private static final List<String> LAYERS =
      List.of(
          "config stats access host",
          "data call",
          "replication persistence aof snapshot stream script",
          "sync",
          "role",
          "move migrate",
          "client dispatch forward routing eval pubsub tracking diagnostics keystats",
          "command");

  static IntStream layers() {
    return IntStream.range(0, LAYERS.size());
  }

  @ParameterizedTest
  @MethodSource("layers")
  void aLayerUsesNoneAboveIt(int layer) {
    noClasses()
        .that()
        .resideInAnyPackage(packages(layer, layer + 1))
        .should()
        .dependOnClassesThat(
            resideInAnyPackage(NODE + "..").and(not(resideInAnyPackage(packages(0, layer + 1)))))
        .check(ArchitectureTest.CLASSES);
  }

  @Test
  void everyPackageIsInALayer() {
    classes()
        .that()
        .resideInAPackage(NODE + ".*..")
        .should()
        .resideInAnyPackage(packages(0, LAYERS.size()))
        .check(ArchitectureTest.CLASSES);
  }

  private static String[] packages(int fromLayer, int toLayer) {
    return LAYERS.subList(fromLayer, toLayer).stream()
        .flatMap(layer -> Stream.of(layer.split(" ", -1)))
        .map(name -> NODE + "." + name + "..")
        .toArray(String[]::new);
  }
}
