package io.giveway.spark;

import static org.assertj.core.api.Assertions.assertThat;

import io.giveway.clustering.internal.config.ClassNames;
import io.giveway.clustering.internal.plans.Setback;
import io.giveway.clustering.internal.state.PlanOutcome;
import io.giveway.clustering.internal.strategy.RoundObserver;
import io.giveway.clustering.internal.table.GuardedTable;
import io.giveway.table.internal.runtime.ProtocolStep;
import io.giveway.testing.Rounds;
import io.giveway.testing.Steps;
import io.giveway.testing.TableTestBase;
import io.giveway.testing.TestDisk;
import io.giveway.testing.TestTable;
import java.io.FileNotFoundException;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import org.apache.avro.Schema;
import org.apache.avro.generic.GenericRecord;
import org.apache.avro.generic.IndexedRecord;
import org.apache.hudi.common.model.OverwriteWithLatestAvroPayload;
import org.apache.hudi.common.util.Option;
import org.apache.hudi.config.HoodieClusteringConfig;
import org.apache.spark.sql.SaveMode;
import org.apache.spark.sql.functions;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Changes that leave no trace in a row's meta fields, or in the table's schema. */
public class CatchUpValuesTest extends TableTestBase {
  /** Changes the stored row, and returns that very object. */
  public static final class InPlacePayload extends OverwriteWithLatestAvroPayload {
    private static final long serialVersionUID = 1L;

    public InPlacePayload(GenericRecord record, Comparable<?> ordering) {
      super(record, ordering);
    }

    public InPlacePayload(Option<GenericRecord> record) {
      super(record);
    }

    @Override
    public Option<IndexedRecord> combineAndGetUpdateValue(IndexedRecord stored, Schema schema) {
      ((GenericRecord) stored).put("val", "merged");
      return Option.of(stored);
    }
  }

  @BeforeEach
  void useCatchUp() {
    table
        .with(TestTable.STRATEGY_OPTION, ClassNames.CATCH_UP)
        .with("hoodie.metadata.enable", "true");
  }

  @Test
  void seesARowThatAPayloadOfVersion6ChangedInPlace() {
    table
        .with("hoodie.write.table.version", "6")
        .with("hoodie.datasource.write.payload.class", InPlacePayload.class.getName())
        .loaded();
    steps.meanwhile(ProtocolStep.GROUP_PREPARED, () -> table.upsert(0));

    assertThat(round()).extracting(PlanOutcome::kind).containsExactly(PlanOutcome.Kind.COMMITTED);

    assertThat(table.read().where("id = 0").first().getString(2)).isEqualTo("merged");
  }

  @Test
  void keepsAColumnThatOnlyTheOlderOfTwoOverlappingWritesHas() {
    setbacks.expect(Setback.SORTED_IN_VAIN);
    table.loaded();
    steps.meanwhile(
        ProtocolStep.GROUP_PREPARED,
        () -> {
          steps.meanwhile(ProtocolStep.WRITE_LOOKED_UP, () -> table.upsert(100));
          addColumn(0);
          return true;
        });

    round();

    addColumn(102);
    assertThat(spark.read().format("hudi").load(table.path()).where("added = 0").count()).isOne();
  }

  /** The write's log file is in the slice that is sorted, and counts only after that. */
  @Test
  void seesALogFileOfVersion6WhoseWriteCommitsLater() {
    table.with("hoodie.write.table.version", "6").with(TestTable.TYPE, MOR);
    table.with("hoodie.metadata.enable", "false").loaded(); // It would not list the file yet.
    Steps.Pause written = steps.pauseAt(ProtocolStep.WRITE_CHECKED);
    CompletableFuture<String> write = Steps.background(() -> table.upsert(0));
    written.arrival();
    steps.at(
        ProtocolStep.GROUP_SORTED,
        group -> {
          written.resume();
          Steps.result(write);
        });

    assertThat(round()).extracting(PlanOutcome::kind).containsExactly(PlanOutcome.Kind.COMMITTED);

    table.assertSound();
  }

  private void addColumn(long id) {
    table
        .frame(table.rows(id))
        .withColumn("added", functions.expr("nullif(id, -1)"))
        .write()
        .format("hudi")
        .options(table.options())
        .mode(SaveMode.Append)
        .save(table.path());
  }

  private List<PlanOutcome> round() {
    GuardedTable guarded =
        table.guarded(Map.of(HoodieClusteringConfig.PARTITION_SELECTED.key(), "a"));
    return Rounds.catchUp(guarded, new RoundObserver() {}).outcomes();
  }

  @Test
  void roundGoesOnWhenARollbackTakesAFileOfTheMetadataTable() {
    table.loaded();
    AtomicBoolean gone = new AtomicBoolean();
    TestDisk.listen(
        (operation, path) -> {
          if (operation.equals("open")
              && path.matches(".*/metadata/files/.*log.*")
              && !gone.getAndSet(true)) {
            throw new FileNotFoundException(path);
          }
        });

    assertThat(round()).extracting(PlanOutcome::kind).containsExactly(PlanOutcome.Kind.COMMITTED);

    assertThat(gone).isTrue();
    assertThat(steps.count(ProtocolStep.GROUP_SORTED)).isOne();
    table.assertSound();
  }
}
