package io.giveway.table.internal.adapter;

import com.google.common.collect.Sets;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.net.URI;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.xbean.asm9.ClassReader;
import org.apache.xbean.asm9.Handle;
import org.apache.xbean.asm9.Opcodes;
import org.apache.xbean.asm9.tree.AbstractInsnNode;
import org.apache.xbean.asm9.tree.ClassNode;
import org.apache.xbean.asm9.tree.FieldInsnNode;
import org.apache.xbean.asm9.tree.InvokeDynamicInsnNode;
import org.apache.xbean.asm9.tree.MethodInsnNode;
import org.apache.xbean.asm9.tree.MethodNode;
import org.apache.xbean.asm9.tree.TypeInsnNode;

/**
 * Checks Giveway's class files against a build of Hudi, without loading a class. The JVM would find
 * a missing method only when it is called, in the middle of a write, and would not notice at all
 * that an overriding method no longer overrides anything.
 */
public final class Linkage {
  private final ClassLoader loader;
  private final Map<String, Optional<ClassNode>> classes = new HashMap<>();
  private final Set<String> called = new HashSet<>();
  private final Set<String> problems = new TreeSet<>();

  private Linkage(ClassLoader loader) {
    this.loader = loader;
  }

  /** The jar or the folder that holds Giveway's classes. */
  static Path ownClasses() {
    return Path.of(
        URI.create(Linkage.class.getProtectionDomain().getCodeSource().getLocation().toString()));
  }

  /** Lists why the classes in a jar or folder cannot link with the class loader's Hudi. */
  public static Set<String> problems(ClassLoader loader, Path classes) {
    String release = Platform.releasePackage(loader).replace('.', '/');
    try (FileSystem jar = Files.isDirectory(classes) ? null : FileSystems.newFileSystem(classes)) {
      Path root = jar == null ? classes : jar.getPath("/");
      try (Stream<Path> files = Files.walk(root.resolve("io/giveway"))) {
        return new Linkage(loader)
            .check(
                files
                    .map(file -> root.relativize(file).toString())
                    .filter(
                        name ->
                            name.endsWith(".class")
                                && (name.startsWith(release) || !name.contains("/adapter/hudi")))
                    .map(name -> name.replace(".class", ""))
                    .toList());
      }
    } catch (IOException e) {
      throw new UncheckedIOException("Cannot read " + classes, e);
    }
  }

  private Set<String> check(List<String> names) {
    List<ClassNode> own = names.stream().flatMap(name -> read(name).stream()).toList();
    own.stream()
        .flatMap(type -> type.methods.stream())
        .forEach(method -> method.instructions.forEach(this::checkInstruction));
    own.stream()
        .filter(type -> hierarchy(type.name).anyMatch(parent -> isHudiClass(parent.name)))
        .forEach(this::checkSubclass);
    return problems;
  }

  private void checkInstruction(AbstractInsnNode instruction) {
    if (instruction instanceof MethodInsnNode call) {
      require(call.owner, call.name + call.desc);
    } else if (instruction instanceof FieldInsnNode field) {
      require(field.owner, field.name + field.desc);
    } else if (instruction instanceof TypeInsnNode type) {
      read(type.desc);
    } else if (instruction instanceof InvokeDynamicInsnNode lambda) {
      Stream.of(lambda.bsmArgs)
          .filter(Handle.class::isInstance)
          .map(Handle.class::cast)
          .forEach(target -> require(target.getOwner(), target.getName() + target.getDesc()));
    }
  }

  private void require(String owner, String member) {
    called.add(member);
    if ((isHudiClass(owner) || owner.startsWith("io/giveway/")) && read(owner).isPresent()) {
      Stream<ClassNode> searched =
          member.startsWith("<init>") ? read(owner).stream() : hierarchy(owner);
      if (searched.noneMatch(type -> declares(type, member)) && isComplete(owner)) {
        problems.add("it has no " + owner + "." + member);
      }
    }
  }

  private void checkSubclass(ClassNode own) {
    List<ClassNode> all = hierarchy(own.name).toList();
    for (MethodNode method : own.methods) {
      String member = method.name + method.desc;
      // A method that Giveway never calls is there for Hudi to call.
      if (!is(method, Opcodes.ACC_PRIVATE | Opcodes.ACC_STATIC)
          && !member.startsWith("<")
          && !called.contains(member)
          && !isAccessor(own, member)
          && isComplete(own.name)
          && all.stream().skip(1).noneMatch(parent -> declares(parent, member))) {
        problems.add("it does not call " + own.name + "." + member);
      }
    }
    if ((own.access & Opcodes.ACC_ABSTRACT) == 0) {
      Map<Boolean, Set<String>> byAbstract =
          all.stream()
              .flatMap(type -> type.methods.stream())
              .collect(
                  Collectors.partitioningBy(
                      method -> is(method, Opcodes.ACC_ABSTRACT),
                      Collectors.mapping(method -> method.name + method.desc, Collectors.toSet())));
      Sets.difference(byAbstract.get(true), byAbstract.get(false))
          .forEach(member -> problems.add("it expects " + own.name + " to have " + member));
    }
  }

  /** Returns the class itself, followed by all its supertypes. */
  private Stream<ClassNode> hierarchy(String name) {
    return read(name).stream()
        .flatMap(type -> Stream.concat(Stream.of(type), parents(type).flatMap(this::hierarchy)));
  }

  /** False if a parent is in a library that the user has left out, such as Hive. */
  private boolean isComplete(String name) {
    return hierarchy(name).flatMap(Linkage::parents).allMatch(parent -> read(parent).isPresent());
  }

  private Optional<ClassNode> read(String name) {
    return classes.computeIfAbsent(
        name,
        unused -> {
          try (InputStream in = loader.getResourceAsStream(name + ".class")) {
            if (in == null) {
              if (isHudiClass(name)) {
                problems.add("it has no " + name);
              }
              return Optional.empty();
            }
            ClassNode type = new ClassNode();
            new ClassReader(in)
                .accept(
                    type,
                    name.startsWith("io/giveway/")
                        ? ClassReader.SKIP_DEBUG
                        : ClassReader.SKIP_CODE);
            return Optional.of(type);
          } catch (IOException e) {
            throw new UncheckedIOException("Cannot read the class " + name, e);
          }
        });
  }

  private static Stream<String> parents(ClassNode type) {
    return Stream.concat(Stream.ofNullable(type.superName), type.interfaces.stream());
  }

  private static boolean declares(ClassNode type, String member) {
    return type.methods.stream()
            .anyMatch(
                method ->
                    member.startsWith(method.name)
                        && member.equals(method.name + method.desc)
                        && !(isHudiClass(type.name) && is(method, Opcodes.ACC_PRIVATE)))
        || type.fields.stream().anyMatch(field -> member.equals(field.name + field.desc));
  }

  private static boolean isAccessor(ClassNode type, String member) {
    return type.recordComponents != null
        && type.recordComponents.stream()
            .anyMatch(part -> member.equals(part.name + "()" + part.descriptor));
  }

  private static boolean is(MethodNode method, int anyOf) {
    return (method.access & anyOf) != 0;
  }

  /** Hudi also has classes in Spark's packages. */
  private static boolean isHudiClass(String name) {
    return name.startsWith("org/") && (name.contains("/hudi/") || name.contains("/Hoodie"));
  }
}
