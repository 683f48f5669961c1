"""Counts each table in a lake's tables/ with Apache Spark, in local mode on loopback, and prints the result as JSON."""
import json
import os
import sys

from pyspark.sql import SparkSession, functions

spark = (
    SparkSession.builder.master("local[2]")
    .config("spark.driver.host", "127.0.0.1")
    .config("spark.driver.bindAddress", "127.0.0.1")
    .config("spark.ui.enabled", "false")
    .config("spark.sql.session.timeZone", "UTC")
    .getOrCreate()
)


def read(table):
    return spark.read.parquet(os.path.join(sys.argv[1], table)).where("source is not null")


counts = {table: read(table).count() for table in os.listdir(sys.argv[1]) if not table.startswith("_")}
newest = read("pipeline_runs").agg(functions.max(functions.unix_micros("started_at"))).first()[0]
print(json.dumps({"counts": counts, "newest": newest}))
