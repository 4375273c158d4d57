package io.baton.controller.model;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.baton.protocol.SlotSet;
import java.io.IOException;
import java.io.InputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class JsonTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          ``                                                    | one JSON object
          null                                                  | JSON object
          {"operation":"drain","node":"a:1"} x                  | Unrecognized token
          {"node":"a:1"}                                        | operation is missing
          {"operation":"explode"}                               | unknown operation 'explode'
          {"operation":"drain"}                                 | 'node' needs a value
          {"operation":"drain","node":"a:1","nod":1}            | unknown field 'nod'
          {"operation":"create","nodes":["a:1",null]}           | 'nodes' needs a value
          {"operation":"create","nodes":["a:1"],"replicas":0.5} | 'replicas' has a value of the wrong kind
          {"operation":"create","nodes":["a:1"],"replicas":1}   | not a multiple
          {"operation":"move","slots":"1-99999","to":"a:1"}     | not a list of slots
          {"operation":"rebalance","by":"colour"}               | 'by' has a value of the wrong kind
          {"operation":"rebalance","weights":{"a:1":-1}}        | a weight is 0, or
          """)
  void aBadRequestIsRefusedInItsOwnTerms(String json, String cause) {
    assertThatThrownBy(() -> Json.readRequest(json.getBytes(UTF_8), Request.class))
        .isInstanceOf(Refusal.class)
        .hasMessageContaining(cause);
  }

  @Test
  void whatIsOptionalMayBeLeftOut() {
    assertThat(
            Json.readRequest(
                "{\"operation\":\"remove-shard\",\"node\":\"a:1\"}".getBytes(UTF_8), Request.class))
        .isEqualTo(new Request.RemoveShard("a:1", null, false));
  }

  /** The file has every kind of entry and step. It must never be edited: later releases read it. */
  @Test
  void aLogOfVersion1IsReadAndSurvivesASnapshot() throws IOException {
    State state = State.EMPTY;
    try (InputStream log = JsonTest.class.getResourceAsStream("log-version-1.jsonl")) {
      for (String line : new String(log.readAllBytes(), UTF_8).lines().toList()) {
        state = state.apply(Json.readStored(line.getBytes(UTF_8), Entry.class));
      }
    }
    Job job = state.job(1).orElseThrow();
    assertThat(job.state()).isEqualTo(Job.Phase.CANCELLED);
    assertThat(job.plan().steps()).hasSize(14);
    assertThat(job.progress().getFirst().attempt().slots()).isEqualTo(SlotSet.parse("0-9,20"));
    assertThat(state.drained()).containsExactly("a");
    assertThat(Json.readStored(Json.writeStored(state), State.class)).isEqualTo(state);
  }

  /** A member that is yet to be upgraded reads only the version and the content. */
  @Test
  void eventsAreBoundedAndNeedNoNewVersion() throws IOException {
    State state = State.EMPTY;
    byte[] entry = {};
    for (int i = 0; i < 1100; i++) {
      entry =
          Json.writeStored(
              new Entry.Happened(new Event(i, "", Event.Kind.NODE_FAILED, "a:1", "a:1 is down.")));
      state = state.apply(Json.readStored(entry, Entry.class));
    }
    byte[] snapshot = Json.writeStored(state);

    assertThat(state.events()).hasSize(1000).first().extracting(Event::millis).isEqualTo(100L);
    assertThat(Json.readStored(snapshot, State.class)).isEqualTo(state);
    assertThat(new String(entry, UTF_8))
        .startsWith("{\"version\":1,\"content\":{\"entry\":\"led\",\"epoch\":0},");
    assertThat(new String(snapshot, UTF_8))
        .startsWith(new String(Json.writeStored(State.EMPTY), UTF_8).replaceFirst("}$", ","));
  }

  @Test
  void aNewerVersionIsRefused() {
    assertThatThrownBy(
            () -> Json.readStored("{\"version\":9,\"content\":{}}".getBytes(UTF_8), Entry.class))
        .hasMessageContaining("version 9");
  }
}
