package dev.rtb.pipeline.internal;

import com.google.common.primitives.Ints;
import com.google.common.primitives.Longs;
import com.google.gson.annotations.SerializedName;
import io.kubernetes.client.custom.Quantity;
import io.kubernetes.client.openapi.models.V1Pod;
import java.lang.reflect.Field;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.Type;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Reads the client-java models as a schema. No Pod is ever decoded into one. */
public final class Models {
  private static final ClassValue<Map<String, Field>> FIELDS =
      new ClassValue<>() {
        @Override
        protected Map<String, Field> computeValue(Class<?> model) {
          Map<String, Field> fields = new LinkedHashMap<>();
          for (Class<?> type = model; type != null; type = type.getSuperclass()) {
            for (Field field : type.getDeclaredFields()) {
              SerializedName name = field.getAnnotation(SerializedName.class);
              if (name != null) {
                field.setAccessible(true);
                fields.put(name.value(), field);
              }
            }
          }
          return fields;
        }
      };

  private Models() {}

  static Map<String, Field> fields(Class<?> model) {
    return FIELDS.get(model);
  }

  static @Nullable Object read(Field field, Object model) {
    try {
      return field.get(model);
    } catch (IllegalAccessException e) {
      throw new IllegalStateException(e);
    }
  }

  /**
   * Refuses a value whose JSON type does not fit its place in a Pod: the API server could not
   * decode the result, and would fail the request whatever the failure policy. A field that the
   * models do not know may hold anything.
   */
  public static void checkType(Pointer pointer, Json value) {
    Type type = V1Pod.class;
    for (String segment : pointer.segments()) {
      if (raw(type) == List.class && !segment.equals(Pointer.END) && Pointer.index(segment) < 0) {
        throw new EditException("cannot set " + pointer + ": \"" + segment + "\" is no list index");
      }
      if (isScalar(raw(type))) {
        throw new EditException("cannot set " + pointer + ": a parent is not an object");
      }
      type = child(type, segment);
    }
    check(type, value, pointer, pointer.last());
  }

  /** Tells whether a Pod has a list at this place. */
  public static boolean isList(Pointer pointer) {
    Type type = V1Pod.class;
    for (String segment : pointer.segments()) {
      type = child(type, segment);
    }
    return raw(type) == List.class;
  }

  private static void check(Type type, Json value, Pointer pointer, String field) {
    String wanted = mismatch(raw(type), value);
    if (wanted != null) {
      throw new EditException("cannot set " + pointer + ": \"" + field + "\" must be " + wanted);
    }
    for (int i = 0; type != Object.class && i < value.size(); i++) {
      String name = value instanceof Json.Obj object ? object.name(i) : field;
      check(child(type, name), value.get(i), pointer, name);
    }
  }

  private static @Nullable String mismatch(Class<?> type, Json value) {
    String literal = value instanceof Json.Literal l ? l.source : "";
    if (type == String.class) {
      return value.text() != null ? null : "a string";
    }
    if (type == Boolean.class) {
      return value == Json.TRUE || value == Json.FALSE ? null : "a boolean";
    }
    if (type == Integer.class) {
      return Ints.tryParse(literal) != null ? null : "a 32-bit whole number";
    }
    if (type == Long.class) {
      return Longs.tryParse(literal) != null ? null : "a whole number";
    }
    if (type == List.class) {
      return value instanceof Json.Arr ? null : "a list";
    }
    if (type == Quantity.class) {
      return Defaulting.quantity(value) != null ? null : "a quantity, such as 500m or 1Gi";
    }
    boolean object = type == Map.class || !fields(type).isEmpty();
    return !object || value instanceof Json.Obj ? null : "an object";
  }

  private static boolean isScalar(Class<?> type) {
    return type == String.class
        || type == Boolean.class
        || type == Integer.class
        || type == Long.class;
  }

  private static Type child(Type type, String name) {
    if (type instanceof ParameterizedType generic) {
      Type[] arguments = generic.getActualTypeArguments();
      return arguments[arguments.length - 1];
    }
    Field field = fields(raw(type)).get(name);
    return field == null ? Object.class : field.getGenericType();
  }

  private static Class<?> raw(Type type) {
    return (Class<?>) (type instanceof ParameterizedType generic ? generic.getRawType() : type);
  }
}
