package dev.rtb.samples.reconciler;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.hash.Hashing;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import picocli.CommandLine.ITypeConverter;
import picocli.CommandLine.TypeConversionException;

/** A share of the fleet that depends on the instance's id alone. It counts from 0, as Jobs do. */
record Shard(int index, int count) implements Predicate<String> {
  private static final Pattern FORM = Pattern.compile("([0-9]{1,9})/([0-9]{1,9})");

  @Override
  public boolean test(String instance) {
    return Math.floorMod(Hashing.murmur3_32_fixed().hashString(instance, UTF_8).asInt(), count)
        == index;
  }

  static final class Parser implements ITypeConverter<Shard> {
    @Override
    public Shard convert(String text) {
      Matcher parts = FORM.matcher(text);
      if (parts.matches()) {
        var shard = new Shard(Integer.parseInt(parts.group(1)), Integer.parseInt(parts.group(2)));
        if (shard.index() < shard.count()) {
          return shard;
        }
      }
      throw new TypeConversionException(
          '"' + text + "\" is not I/N with I from 0 to N-1, such as 0/4");
    }
  }
}
