"""Count logs on Spark, with featreg as the mapper and the reducer. See docs/graph.md.

    spark-submit count.py FEATREG LOGS OUT [flags of `featreg graph map`]

FEATREG is the binary's path on the executors. `featreg graph count OUT` then writes the Parquet files.
"""

import shlex
import sys

from pyspark import SparkContext

featreg, logs, out, *flags = sys.argv[1:]

with SparkContext(appName="featreg graph count") as spark:
    # Without checkCode, Spark would take a task that failed for one that had nothing to say.
    mapped = spark.textFile(logs).pipe(shlex.join([featreg, "graph", "map", *flags]), checkCode=True)
    keyed = mapped.map(lambda line: tuple(line.split("\t")))
    shuffled = keyed.partitionBy(mapped.getNumPartitions()).map("\t".join)
    shuffled.pipe(shlex.join([featreg, "graph", "reduce"]), checkCode=True).saveAsTextFile(out)
