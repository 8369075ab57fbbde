package io.giveway.clustering.internal.state;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.giveway.table.internal.runtime.ProtocolStep;
import io.giveway.table.internal.timeline.Plan;
import io.giveway.table.internal.util.Folder;
import io.giveway.table.internal.util.Json;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.hudi.common.model.HoodieFileGroupId;

/** The reject markers in {@code .hoodie/.tmp}. Only their existence counts, not their content. */
public record RejectMarkers(Folder folder) {
  private static final String REQUEST = ".replacement.request.reject";
  static final String INFLIGHT = ".replacement.inflight.reject";
  private static final int MAX_FILE_GROUPS = 1000;

  /** Writes the reject marker for the plan's current state, unless an earlier write has done so. */
  public void leave(Plan plan, String write, Set<HoodieFileGroupId> touched) {
    String name = plan.id() + (plan.isInflight() ? INFLIGHT : REQUEST);
    ProtocolStep.WRITE_MARKING.reach(write);
    if (folder.modified(name).isPresent()) {
      return;
    }
    ObjectNode content = Json.versioned().put("plan", plan.id()).put("write", write);
    ArrayNode groups = content.putArray("fileGroups");
    touched.stream()
        .sorted()
        .limit(MAX_FILE_GROUPS)
        .forEach(
            group ->
                groups
                    .addObject()
                    .put("partition", group.getPartitionPath())
                    .put("fileId", group.getFileId()));
    folder.write(name, content);
  }

  /** Returns both kinds of reject marker, since a plan can start while one is being written. */
  public List<RejectMarker> of(String plan) {
    return Stream.of(plan + REQUEST, plan + INFLIGHT)
        .filter(name -> folder.modified(name).isPresent())
        .map(this::read)
        .toList();
  }

  public Optional<RejectMarker> find(String plan) {
    return of(plan).stream().findFirst();
  }

  /** Returns the plans that have a reject marker. */
  public Set<String> plans() {
    return folder.names().stream()
        .filter(name -> name.endsWith(REQUEST) || name.endsWith(INFLIGHT))
        .map(name -> name.substring(0, name.lastIndexOf(".replacement.")))
        .collect(Collectors.toSet());
  }

  public void remove(String plan) {
    folder.delete(plan + REQUEST);
    folder.delete(plan + INFLIGHT);
  }

  private RejectMarker read(String name) {
    JsonNode content = folder.read(name);
    List<String> groups = new ArrayList<>();
    for (JsonNode group : content.path("fileGroups")) {
      groups.add(Plan.name(group.path("partition").asText(), group.path("fileId").asText()));
    }
    return new RejectMarker(name, Json.text(content, "write"), groups);
  }
}
