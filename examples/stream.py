"""Streams upserts into a Hudi table that Giveway clusters meanwhile.

Usage: spark-submit --jars HUDI_BUNDLE,GIVEWAY_BUNDLE stream.py FOLDER

It writes a few files of orders into FOLDER/input, streams them into FOLDER/orders, and prints the totals.
"""

import sys

from pyspark.sql import SparkSession
from pyspark.sql import functions as F

folder = sys.argv[1]
spark = (
    SparkSession.builder.appName("orders")
    .config(
        "spark.sql.extensions",
        "org.apache.spark.sql.hudi.HoodieSparkSessionExtension,io.giveway.spark.GivewayExtension",
    )
    .config("spark.serializer", "org.apache.spark.serializer.KryoSerializer")
    .config("spark.sql.shuffle.partitions", "2")
    .getOrCreate()
)
spark.sparkContext.setLogLevel("WARN")

# Each file updates half of the orders of the one before it, and adds as many.
for version in range(3):
    spark.range(version * 50, version * 50 + 100, numPartitions=1).withColumn(
        "version", F.lit(version)
    ).write.mode("append").json(f"{folder}/input")

query = (
    spark.readStream.schema("id LONG, version INT")
    .option("maxFilesPerTrigger", 1)
    .json(f"{folder}/input")
    .writeStream.format("hudi")
    .option("hoodie.table.name", "orders")
    .option("hoodie.datasource.write.recordkey.field", "id")
    .option("hoodie.table.ordering.fields", "version")
    .option("hoodie.clustering.updates.strategy", "io.giveway.clustering.SparkCatchUpClusteringStrategy")
    .option("hoodie.clustering.async.enabled", "true")
    .option("hoodie.clustering.async.max.commits", "2")
    .option("hoodie.clustering.plan.strategy.sort.columns", "id")
    .option("checkpointLocation", f"{folder}/checkpoint")
    .trigger(availableNow=True)
    .start(f"{folder}/orders")
)
query.awaitTermination()

totals = spark.read.format("hudi").load(f"{folder}/orders").groupBy("version").count()
for row in totals.orderBy("version").collect():
    print(f"version {row['version']}: {row['count']} orders")
spark.stop()
