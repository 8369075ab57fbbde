package io.giveway.table.internal.adapter;

import org.apache.hudi.common.fs.FSUtils;
import org.apache.hudi.common.model.HoodieWriteStat;
import org.apache.hudi.common.model.IOType;
import org.apache.hudi.common.util.HoodieTimer;
import org.apache.hudi.config.HoodieWriteConfig;
import org.apache.hudi.storage.StoragePath;
import org.apache.hudi.table.HoodieTable;
import org.apache.hudi.table.marker.WriteMarkersFactory;
import org.apache.spark.TaskContext;

/** A new base file of a plan. */
public record NewBaseFile(String partition, String fileId, StoragePath path, HoodieTimer timer) {
  /** Chooses the file's name, and creates Hudi's write marker for it. */
  public static NewBaseFile mark(
      HoodieTable<?, ?, ?, ?> table, String plan, String partition, String fileId) {
    HoodieWriteConfig config = table.getConfig();
    TaskContext task = TaskContext.get();
    String token =
        task == null
            ? FSUtils.makeWriteToken(0, 0, 0)
            : FSUtils.makeWriteToken(task.partitionId(), task.stageId(), task.taskAttemptId());
    String name = FSUtils.makeBaseFileName(plan, token, fileId, table.getBaseFileExtension());
    WriteMarkersFactory.get(config.getMarkersType(), table, plan)
        .create(partition, name, IOType.CREATE);
    return new NewBaseFile(
        partition,
        fileId,
        new StoragePath(FSUtils.constructAbsolutePath(config.getBasePath(), partition), name),
        HoodieTimer.start());
  }

  /** Returns the write stat for the plan's commit. Call it after the file is written. */
  public HoodieWriteStat stat(long rows, long bytes) {
    HoodieWriteStat stat = new HoodieWriteStat();
    stat.setPartitionPath(partition);
    stat.setFileId(fileId);
    stat.setPath(partition.isEmpty() ? path.getName() : partition + "/" + path.getName());
    stat.setPrevCommit(HoodieWriteStat.NULL_COMMIT);
    stat.setNumWrites(rows);
    stat.setNumInserts(rows);
    stat.setTotalWriteBytes(bytes);
    stat.setFileSizeInBytes(bytes);
    HoodieWriteStat.RuntimeStats times = new HoodieWriteStat.RuntimeStats();
    times.setTotalCreateTime(timer.endTimer());
    stat.setRuntimeStats(times);
    return stat;
  }
}
