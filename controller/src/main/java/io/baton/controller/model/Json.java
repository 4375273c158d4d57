package io.baton.controller.model;

import com.fasterxml.jackson.annotation.JsonAutoDetect;
import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonSetter;
import com.fasterxml.jackson.annotation.Nulls;
import com.fasterxml.jackson.annotation.PropertyAccessor;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.DeserializationContext;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonDeserializer;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.MapperFeature;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.cfg.EnumFeature;
import com.fasterxml.jackson.databind.exc.InvalidNullException;
import com.fasterxml.jackson.databind.exc.InvalidTypeIdException;
import com.fasterxml.jackson.databind.exc.MismatchedInputException;
import com.fasterxml.jackson.databind.exc.UnrecognizedPropertyException;
import com.fasterxml.jackson.databind.introspect.Annotated;
import com.fasterxml.jackson.databind.introspect.AnnotatedParameter;
import com.fasterxml.jackson.databind.introspect.JacksonAnnotationIntrospector;
import com.fasterxml.jackson.databind.json.JsonMapper;
import com.fasterxml.jackson.databind.jsontype.NamedType;
import com.fasterxml.jackson.databind.module.SimpleModule;
import com.fasterxml.jackson.databind.ser.std.ToStringSerializer;
import io.baton.protocol.SlotSet;
import io.baton.runtime.Endpoint;
import java.io.IOException;
import java.lang.reflect.Executable;
import java.lang.reflect.Parameter;
import java.util.Arrays;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads and writes this package's records. A component that is not nullable must be present. */
public final class Json {
  /** Of log entries, snapshots and the member file. */
  public static final int STORED_VERSION = 5;

  /**
   * Events stand beside the content, where a member that is yet to be upgraded passes over them.
   */
  private record Stored(int version, Object content, @Nullable List<Event> events) {}

  private static final ObjectMapper MAPPER =
      JsonMapper.builder()
          .annotationIntrospector(new RecordRules())
          .addModule(
              new SimpleModule()
                  .addSerializer(SlotSet.class, ToStringSerializer.instance)
                  .addDeserializer(SlotSet.class, fromText(Addresses::slots))
                  .addSerializer(Endpoint.class, ToStringSerializer.instance)
                  .addDeserializer(Endpoint.class, fromText(Json::endpoint)))
          .visibility(PropertyAccessor.IS_GETTER, JsonAutoDetect.Visibility.NONE)
          .defaultPropertyInclusion(JsonInclude.Value.ALL_NON_NULL)
          .enable(EnumFeature.WRITE_ENUMS_TO_LOWERCASE)
          .enable(MapperFeature.ACCEPT_CASE_INSENSITIVE_ENUMS)
          .enable(DeserializationFeature.FAIL_ON_TRAILING_TOKENS)
          .enable(DeserializationFeature.FAIL_ON_NUMBERS_FOR_ENUMS)
          .disable(DeserializationFeature.ACCEPT_FLOAT_AS_INT)
          .build();

  private Json() {}

  public static byte[] write(Object value) {
    try {
      return MAPPER.writeValueAsBytes(value);
    } catch (JsonProcessingException e) {
      throw new IllegalArgumentException("cannot write " + value.getClass(), e);
    }
  }

  public static String pretty(Object value) throws IOException {
    return MAPPER.writerWithDefaultPrettyPrinter().writeValueAsString(value);
  }

  /** Reads what a client sent, in which an unknown field is probably a misspelt one. */
  public static <T> T readRequest(byte[] json, Class<T> type) {
    try {
      T request = MAPPER.readValue(json, type);
      Refusal.require(request != null, "the request must be a JSON object");
      return request;
    } catch (IOException e) {
      throw e.getCause() instanceof Refusal refusal ? refusal : Refusal.invalid("%s", explain(e));
    }
  }

  /** Reads what a controller answered. A later release may have added fields. */
  public static <T> T readResponse(byte[] json, Class<T> type) throws IOException {
    return MAPPER
        .reader()
        .without(DeserializationFeature.FAIL_ON_UNKNOWN_PROPERTIES)
        .readValue(json, type);
  }

  public static byte[] writeStored(Object value) {
    return switch (value) {
      // No epoch is below the first, so this content changes nothing.
      case Entry.Happened(Event event) -> writeStored(new Entry.Led(0), List.of(event));
      case State state when !state.events().isEmpty() ->
          writeStored(state.withEvents(List.of()), state.events());
      default -> writeStored(value, null);
    };
  }

  private static byte[] writeStored(Object content, @Nullable List<Event> events) {
    return write(new Stored(versionOf(content), MAPPER.valueToTree(content), events));
  }

  /** The lowest that can say it, so that members can be upgraded in turn. */
  private static int versionOf(Object value) {
    return switch (value) {
      case Entry.Accepted accepted when isOfApply(accepted.plan()) -> 5;
      case State state
          when withGroups(state)
              .flatMap(each -> each.jobs().stream())
              .anyMatch(job -> isOfApply(job.plan())) ->
          5;
      case Entry.Accepted accepted when accepted.plan().has(Step.Copy.class) -> 4;
      case State state when withGroups(state).anyMatch(Json::copiesSettings) -> 4;
      case Entry.Proposed _ -> 3;
      case Entry.InGroup(String _, Entry change) -> Math.max(2, versionOf(change));
      case Entry.Released _ -> 2;
      case State state
          when state.standaloneGroups().values().stream()
              .map(State::group)
              .anyMatch(group -> group != null && group.inSync() != null) ->
          3;
      case State state when !state.groups().isEmpty() -> 2;
      default -> 1;
    };
  }

  private static boolean isOfApply(Plan plan) {
    return plan.has(Step.Follow.class) || plan.has(Step.Confine.class);
  }

  private static Stream<State> withGroups(State state) {
    return Stream.concat(Stream.of(state), state.groups().values().stream());
  }

  private static boolean copiesSettings(State state) {
    return state.shared() != null
        || state.jobs().stream().anyMatch(job -> job.plan().has(Step.Copy.class));
  }

  public static <T> T readStored(byte[] json, Class<T> type) throws IOException {
    try {
      JsonNode stored = MAPPER.readTree(json);
      int version = stored.path("version").asInt();
      if (version > STORED_VERSION) {
        throw new IOException(
            "it has version %d, and this release reads up to %d"
                .formatted(version, STORED_VERSION));
      }
      if (version < 1 || !stored.path("content").isObject()) {
        throw new IOException("it is damaged: it lacks a version or content");
      }
      T content = MAPPER.treeToValue(stored.path("content"), type);
      if (!stored.has("events")) {
        return content;
      }
      List<Event> events = List.of(MAPPER.treeToValue(stored.path("events"), Event[].class));
      return type.cast(
          content instanceof State state
              ? state.withEvents(events)
              : new Entry.Happened(events.getFirst()));
    } catch (JsonProcessingException e) {
      throw new IOException("it is damaged: " + explain(e), e);
    }
  }

  /** Jackson's own messages speak of Java classes. */
  private static String explain(IOException failure) {
    return switch (failure) {
      case InvalidTypeIdException e ->
          e.getTypeId() == null
              ? "the operation is missing"
              : "unknown operation '" + e.getTypeId() + "'";
      case UnrecognizedPropertyException e -> "unknown field '" + e.getPropertyName() + "'";
      case InvalidNullException e -> "the field '" + e.getPropertyName() + "' needs a value";
      case MismatchedInputException e when !e.getPath().isEmpty() ->
          "the field '" + e.getPath().getFirst().getFieldName() + "' has a value of the wrong kind";
      case MismatchedInputException _ -> "the request must be one JSON object";
      case JsonProcessingException e -> e.getOriginalMessage();
      default -> String.valueOf(failure.getMessage());
    };
  }

  /** A node without an address is listed with an empty host. */
  private static Endpoint endpoint(String text) {
    return text.matches(":\\d{1,5}")
        ? new Endpoint("", Integer.parseInt(text.substring(1)))
        : Addresses.parse(text);
  }

  private static <T> JsonDeserializer<T> fromText(Function<String, T> parser) {
    return new JsonDeserializer<>() {
      @Override
      public T deserialize(JsonParser json, DeserializationContext context) throws IOException {
        return parser.apply(context.readValue(json, String.class));
      }
    };
  }

  /** Takes from a record's own declaration what Jackson would need annotations for. */
  private static final class RecordRules extends JacksonAnnotationIntrospector {
    @Override
    public JsonSetter.Value findSetterInfo(Annotated member) {
      if (member instanceof AnnotatedParameter component
          && component.getOwner().getAnnotated() instanceof Executable constructor) {
        Parameter parameter = constructor.getParameters()[component.getIndex()];
        boolean optional =
            parameter.getType().isPrimitive()
                || parameter.getAnnotatedType().isAnnotationPresent(Nullable.class);
        return JsonSetter.Value.construct(optional ? Nulls.DEFAULT : Nulls.FAIL, Nulls.FAIL);
      }
      return super.findSetterInfo(member);
    }

    @Override
    public @Nullable List<NamedType> findSubtypes(Annotated type) {
      Class<?>[] permitted = type.getRawType().getPermittedSubclasses();
      return permitted == null ? null : Arrays.stream(permitted).map(NamedType::new).toList();
    }
  }
}
