"""Reads folders of a lake's tables/ with Apache Spark, in local mode on loopback, and writes out what it has read.

    copy_tables.py TABLES OUTPUT FOLDER...

It prints the types that Spark gave each folder's columns, as JSON.
"""
import json
import os
import sys

from pyspark.sql import SparkSession

tables, output, *folders = sys.argv[1:]
spark = (
    SparkSession.builder.master("local[2]")
    .config("spark.driver.host", "127.0.0.1")
    .config("spark.driver.bindAddress", "127.0.0.1")
    .config("spark.ui.enabled", "false")
    # A time that Spark took for a local one would move.
    .config("spark.sql.session.timeZone", "Europe/Oslo")
    .config("spark.sql.parquet.outputTimestampType", "TIMESTAMP_MICROS")
    .getOrCreate()
)

types = {}
for folder in folders:
    rows = spark.read.parquet(os.path.join(tables, folder))
    types[folder] = dict(rows.dtypes)
    if "source" in rows.columns:
        rows = rows.where("source is not null")
    rows.coalesce(1).write.parquet(os.path.join(output, folder))
print(json.dumps(types))
