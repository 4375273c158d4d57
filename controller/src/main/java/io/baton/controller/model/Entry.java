package io.baton.controller.model;

import com.fasterxml.jackson.annotation.JsonTypeInfo;
import com.fasterxml.jackson.annotation.JsonTypeName;
import io.baton.remote.topology.NodeRef;
import java.util.List;

/** A change to the controller's {@link State}, as its log holds it. */
@JsonTypeInfo(use = JsonTypeInfo.Id.NAME, property = "entry")
public sealed interface Entry {
  /** The cluster's members, as last seen. */
  @JsonTypeName("seen")
  record Seen(List<NodeRef> nodes) implements Entry {}

  /** A standalone group's primary was seen leading at this epoch. */
  @JsonTypeName("led")
  record Led(long epoch) implements Entry {}

  /** A node of a group has proposed this in-sync set, or has asked for the present one. */
  @JsonTypeName("proposed")
  record Proposed(String set) implements Entry {}

  /** An entry about a named group. */
  @JsonTypeName("in-group")
  record InGroup(String name, Entry change) implements Entry {}

  @JsonTypeName("released")
  record Released(String name) implements Entry {}

  /** Something that no job has done. */
  @JsonTypeName("happened")
  record Happened(Event event) implements Entry {}

  @JsonTypeName("accepted")
  record Accepted(Plan plan, Pace pace, long millis) implements Entry {}

  @JsonTypeName("stepped")
  record Stepped(long job, int step, Progress progress) implements Entry {}

  @JsonTypeName("cancelled")
  record Cancelled(long job) implements Entry {}

  @JsonTypeName("ended")
  record Ended(long job, Job.Phase state, String message, long millis) implements Entry {}
}
