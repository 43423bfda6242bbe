"""Show that auditing one GROUP BY from Spark gives the figures of a direct audit. This needs PySpark and Java.

The two queries are read from docs/inputs.md, so it is the manual's own SQL that is tried.
"""

import os
import re
import tempfile
from pathlib import Path

from pyspark.sql import SparkSession
from timing import DATA
from workloads import make

import groupaudit

MANUAL_PAGE = Path(__file__).parents[1] / "docs" / "inputs.md"
REDUCTION_QUERY, REPEATED_IDS_QUERY = re.findall(r"```sql\n(.*?)```", MANUAL_PAGE.read_text(), re.DOTALL)
ROWS = 1_000_000


def figures(report):
    """Take from a report what must not depend on how the table was reduced."""
    findings = [
        (finding.rule, finding.key, finding.identities, finding.rows, finding.pairs) for finding in report.findings
    ]
    return report.splits, findings


def audit_reduced(spark):
    """Reduce the tables in Spark, and audit the result."""
    with tempfile.TemporaryDirectory() as folder:
        reduced_table = f"{folder}/reduced"
        spark.sql(REDUCTION_QUERY).write.parquet(reduced_table)
        return groupaudit.check(reduced_table, count="n")


def show_that_figures_agree(spark, manifest, members):
    assert spark.sql(REPEATED_IDS_QUERY).isEmpty()
    direct = groupaudit.check(manifest, members=members)
    reduced = audit_reduced(spark)
    assert figures(direct) == figures(reduced)
    lines = sum(table.rows for table in reduced.reading.inputs)
    print(f"The same figures from {lines:,} lines:\n\n{reduced}")


def show_that_stray_rows_are_seen(spark, manifest):
    """The left join keeps rows that the membership table lacks, and the second query sees their repeated id."""
    stray_rows = spark.sql("VALUES ('x', 'test'), ('x', 'val')")
    spark.read.parquet(manifest).union(stray_rows).createOrReplaceTempView("manifest")
    errors = audit_reduced(spark).errors
    assert {error.rows for error in errors if error.rule == "missing-identity"} == {2}
    assert spark.sql(REPEATED_IDS_QUERY).count() == 1


def main():
    manifest, members = make("plain", ROWS, "parquet", DATA)
    os.environ["SPARK_LOCAL_IP"] = "127.0.0.1"
    spark = SparkSession.builder.master("local[2]").config("spark.ui.enabled", "false").getOrCreate()
    spark.read.parquet(manifest).createTempView("manifest")
    spark.read.parquet(members).createTempView("members")
    show_that_figures_agree(spark, manifest, members)
    show_that_stray_rows_are_seen(spark, manifest)


if __name__ == "__main__":
    main()
