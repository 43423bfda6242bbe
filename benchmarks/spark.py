"""Show that auditing one GROUP BY from Spark gives the figures of a direct audit. Needs PySpark and Java."""

import os
import re
import tempfile
from pathlib import Path

from pyspark.sql import SparkSession
from timing import DATA
from workloads import make

import groupaudit


def figures(report):
    findings = [(each.rule, each.key, each.identities, each.rows, each.pairs) for each in report.findings]
    return report.splits, findings


if __name__ == "__main__":
    page = (Path(__file__).parent.parent / "docs" / "large-data.md").read_text()
    reduction, repeated_ids = re.findall(r"```sql\n(.*?)```", page, re.DOTALL)
    manifest, members = make("plain", 1_000_000, "parquet", DATA)
    os.environ["SPARK_LOCAL_IP"] = "127.0.0.1"
    spark = SparkSession.builder.master("local[2]").config("spark.ui.enabled", "false").getOrCreate()
    spark.read.parquet(manifest).createTempView("manifest")
    spark.read.parquet(members).createTempView("members")
    assert spark.sql(repeated_ids).isEmpty()
    with tempfile.TemporaryDirectory() as folder:
        spark.sql(reduction).write.parquet(f"{folder}/reduced")
        direct, reduced = groupaudit.check(manifest, members=members), groupaudit.check(f"{folder}/reduced", count="n")
        assert figures(direct) == figures(reduced)
        print(f"The same figures from {sum(each.rows for each in reduced.reading.inputs):,} lines:\n\n{reduced}")

        # The left join keeps a row that the membership table lacks, and the second query sees a repeated id.
        spark.read.parquet(manifest).union(spark.sql("VALUES ('x', 'test'), ('x', 'val')")).createOrReplaceTempView(
            "manifest"
        )
        spark.sql(reduction).write.parquet(f"{folder}/unmatched")
        errors = groupaudit.check(f"{folder}/unmatched", count="n").errors
        assert {each.rows for each in errors if each.rule == "missing-identity"} == {2}
        assert spark.sql(repeated_ids).count() == 1
