package io.baton.cluster.membership;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.baton.cluster.Cluster;
import io.baton.cluster.FakeNetwork;
import io.baton.cluster.FakeNetwork.Node;
import io.baton.cluster.file.ClusterFile;
import io.baton.cluster.file.ClusterFileException;
import io.baton.cluster.file.ClusterFileParser;
import io.baton.protocol.SlotSet;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ClusterFileTest {
  private static final String A = "a".repeat(40);
  private static final String B = "b".repeat(40);
  private static final String C = "c".repeat(40);
  private static final String FROM_VALKEY =
      """
      <B> 10.0.0.2:7000@17000,db2.example,tls-port=0,shard-id=<C> slave <A> 0 1798218293688 4 connected
      <A> 10.0.0.1:7000@17000,,tls-port=0,shard-id=<C> myself,master - 0 0 4 connected 0-100 200
      <C> ::1:7002@17002,,tls-port=0,shard-id=<B> master,fail - 1798218293000 0 2 disconnected 300
      vars currentEpoch 15 lastVoteEpoch 3
      """
          .replace("<A>", A)
          .replace("<B>", B)
          .replace("<C>", C);

  private final FakeNetwork net = new FakeNetwork(1);

  @Test
  void valkeysFileIsReadAndWrittenBack() {
    Node node = net.add();
    node.file = FROM_VALKEY;
    node.restart();
    net.run(10);

    assertThat(node.file)
        .isEqualTo(
            """
            vars batonFormat 1
            <A> 10.0.0.1:7000@17000,,tls-port=0,shard-id=<C> myself,master - 0 0 4 connected 0-100 200
            <B> 10.0.0.2:7000@17000,db2.example,tls-port=0,shard-id=<C> slave <A> 0 0 4 disconnected
            <C> ::1:7002@17002,,tls-port=0,shard-id=<B> master - 0 0 2 disconnected 300
            vars currentEpoch 15 lastVoteEpoch 3
            """
                .replace("<A>", A)
                .replace("<B>", B)
                .replace("<C>", C));
  }

  @Test
  void aFileFromAnEditorReadsLikeACleanOne() throws Exception {
    String edited = "\uFEFF" + FROM_VALKEY.replace("\n", " \r\n\r\n").replace("vars", "VARS");

    assertThat(ClusterFileParser.parse(edited.stripTrailing()))
        .isEqualTo(ClusterFileParser.parse(FROM_VALKEY));
  }

  @Test
  void batonsFileCutAnywhereBeforeItsLastEpochIsRefused() throws Exception {
    String whole = ClusterFileParser.parse(FROM_VALKEY).render();
    for (int length = 1; length < whole.length() - 1; length++) {
      String cut = whole.substring(0, length);
      assertThatThrownBy(() -> ClusterFileParser.parse(cut))
          .isInstanceOf(ClusterFileException.class);
    }
  }

  @Test
  void anOldFileHasNoBusPortsAndNoEpochs() throws Exception {
    ClusterFile file =
        ClusterFileParser.parse(A + " 10.0.0.1:7000 \"myself,master\" - 0 0 4 connected 0-9");
    assertThat(file.myself().address().busPort()).isEqualTo(17_000);
    assertThat(file.currentEpoch()).isEqualTo(4);
    assertThat(file.lastVoteEpoch()).isEqualTo(4);
  }

  @Test
  void repeatedNodesAndSlotsAreTakenAsValkeyTakesThem() throws Exception {
    String byHand = "z".repeat(40);
    ClusterFile file =
        ClusterFileParser.parse(
            FROM_VALKEY
                + C
                + " ::2:7002@17002 master - 0 0 2 connected 301\n"
                + byHand
                + " [::3]:@ master - 0 0 1 connected 9-5 200 300-302\n"
                + "d".repeat(40)
                + " ::4:7004@17004 handshake - 0 0 0 connected\n");
    assertThat(file.others())
        .map(line -> line.address().ip() + " " + line.claim().slots())
        .containsExactly("10.0.0.2 ", "::2 300-301", "::3 302");
  }

  @ParameterizedTest
  @CsvSource({"dddddddddddddddddddddddddddddddddddddddd,2", "-,1"})
  void aReplicaStartsThoughItsPrimaryIsNotListed(String primary, int members) {
    Node node = net.add();
    node.file = A + " 10.0.0.1:7000@17000 myself,slave " + primary + " 0 0 0 connected\n";
    node.restart();
    net.run(1000);
    assertThat(node.id().hex()).isEqualTo(A);
    assertThat(node.topology().members()).hasSize(members);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          0-100           | 0-16384         | line 2: slots are numbers or ranges from 0 to 16383
          0-100           | [5-a]           | line 2: an open slot needs a number, an arrow and a node
          :7002@          | :70002@         | line 3: a port is out of range
          @17002          | @bus            | line 3: the address is not ip:port@busport
          master,fail     | boss            | line 3: an unknown flag
          master,fail     | myself,master   | line 3: a second node is flagged myself
          0 2 disc        | 0 x disc        | line 3: the epoch is not a number
          myself,master   | master          | line 4: the file ends, and no node is flagged myself
          currentEpoch 15 | currentEpoch -1 | line 4: currentEpoch is negative
          currentEpoch 15 | batonFormat 2   | line 4: a newer Baton wrote format 2
          """)
  void damageIsRefusedWithItsLine(String good, String bad, String message) {
    assertThatThrownBy(() -> ClusterFileParser.parse(FROM_VALKEY.replace(good, bad)))
        .isInstanceOf(ClusterFileException.class)
        .hasMessageStartingWith(message);
  }

  @Test
  void aRestartKeepsIdentityMembersSlotsEpochsAndNotes() {
    Node node = net.form(3).get(1);
    node.cluster.setNote("job-1", "0-9,12;export");
    node.cluster.setNote("job-2", "x");
    node.cluster.setNote("job-2", null);
    node.cluster.observeEpoch(40);
    net.run(20);
    Topology before = node.topology();
    node.crash();
    node.load();

    assertThat(node.id()).isEqualTo(before.myself().id());
    assertThat(node.topology().currentEpoch()).isEqualTo(40);
    assertThat(node.cluster.notes()).isEqualTo(Map.of("job-1", "0-9,12;export"));
    for (Member member : before.members()) {
      Member restored = node.topology().member(member.id());
      assertThat(restored.claim()).isEqualTo(member.claim());
      assertThat(restored.clientEndpoint()).isEqualTo(member.clientEndpoint());
      assertThat(node.topology().slotsOf(restored)).isEqualTo(before.slotsOf(member));
    }
  }

  @Test
  void aNoteThatWouldBreakItsLineIsRefused() {
    Cluster cluster = net.add().cluster;
    for (String bad : List.of("", "two words", "line\nbreak", "\"quoted")) {
      assertThatIllegalArgumentException().isThrownBy(() -> cluster.setNote("job", bad));
      assertThatIllegalArgumentException().isThrownBy(() -> cluster.setNote(bad, "value"));
    }
  }

  @Test
  void changesDuringASaveShareTheNextOneAndWaitForIt() {
    Node node = net.add();
    node.diskStalled = true;
    List<String> seen = new ArrayList<>();
    for (int slot = 0; slot < 10; slot++) {
      node.cluster.addSlots(SlotSet.of(slot));
      node.cluster.save(() -> seen.add(node.file));
      net.run(50);
    }
    assertThat(node.saves).isEqualTo(1);
    assertThat(seen).isEmpty();

    node.diskStalled = false;
    net.run(20);
    assertThat(node.saves).isEqualTo(2);
    assertThat(seen).hasSize(10).allMatch(file -> file.contains(" connected 0-9\n"));
  }

  @Test
  void nothingIsSentOrSavedBeforeTheStart() {
    Node node = net.form(2).getFirst();
    node.crash();
    node.saves = 0;
    node.dials = 0;
    node.load();
    node.cluster.claim(SlotSet.of(1000), 7);
    net.run(1000);

    assertThat(node.saves).isZero();
    assertThat(node.dials).isZero();
  }
}
