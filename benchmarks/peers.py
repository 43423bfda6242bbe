"""The same audit as a skilled user's own script: peers.py pandas|polars|duckdb MANIFEST [MEMBERS]

Each makes sure that ids are unique, joins, counts identities and labels per side, finds the shared identities, and
gives SciPy the combinations of keys to count blocks. None cleans values or reports rows. The counts per side are
worked out and dropped, since a real script would spend that time to print them.

Each function returns the number of leaked identities of each key, and a column of integer codes for each key.
"""

import json
import sys

import numpy as np
from scipy import sparse
from scipy.sparse import csgraph

KEYS = ["speaker", "device", "session"]


def with_pandas(paths):
    import pandas as pd

    def read(path):
        if path.endswith("csv"):
            return pd.read_csv(path, dtype=str, engine="pyarrow")
        if path.endswith("jsonl"):
            return pd.read_json(path, lines=True, engine="pyarrow")
        return pd.read_parquet(path)

    tables = [read(path) for path in paths]
    assert all(table["id"].is_unique for table in tables)
    rows, *members = tables
    if members:
        rows = rows.merge(members[0], on="id")
    codes = {}
    for name in [*KEYS, "split", "label"]:
        codes[name], _ = rows[name].factorize()
    rows = pd.DataFrame(codes)
    rows.value_counts(["split", "label"])
    leaked = []
    for key in KEYS:
        placements = rows[[key, "split"]].drop_duplicates()
        placements["split"].value_counts()
        leaked.append(placements[key].value_counts().gt(1).sum())
    return leaked, [rows[key].to_numpy() for key in KEYS]


def with_polars(paths):
    import polars as pl

    def scan(path):
        if path.endswith("csv"):
            return pl.scan_csv(path, infer_schema=False)
        if path.endswith("jsonl"):
            return pl.scan_ndjson(path)
        return pl.scan_parquet(path)

    def coded(name):
        return pl.col(name).cast(pl.String).cast(pl.Categorical(pl.Categories(name))).to_physical()

    manifest, *members = map(scan, paths)
    columns = [*map(coded, [*KEYS, "split"]), "label"]
    if members:
        rows = manifest.join(members[0], on="id", validate="1:1").select(*columns).collect()
    else:
        rows = manifest.select(*columns, "id").collect()
        assert rows["id"].n_unique() == len(rows)
    rows.group_by("split", "label").len()
    leaked = []
    for key in KEYS:
        placements = rows.select(key, "split").unique()
        placements["split"].value_counts()
        leaked.append((placements[key].value_counts()["count"] > 1).sum())
    return leaked, [column.to_numpy() for column in rows.select(KEYS).unique()]


def with_duckdb(paths):
    import duckdb

    database = duckdb.connect()
    database.execute("SET enable_progress_bar = false")

    def one_value(query):
        (value,) = database.execute(query).fetchone()
        return value

    def load(table, path):
        reader = f"read_csv('{path}', all_varchar = true)" if path.endswith("csv") else f"'{path}'"
        wanted = "|".join(["id", "split", "label", *KEYS])
        database.execute(f"CREATE TABLE {table} AS SELECT COLUMNS('^({wanted})$') FROM {reader}")
        assert one_value(f"SELECT count(DISTINCT id) = count(*) FROM {table}")

    manifest, *members = paths
    load("manifest", manifest)
    rows = "manifest"
    if members:
        load("members", members[0])
        rows = "manifest JOIN members USING (id)"
    keys = ", ".join(KEYS)
    database.execute(f"CREATE TABLE reduced AS SELECT {keys}, split, label, count(*) AS n FROM {rows} GROUP BY ALL")
    database.execute("SELECT split, label, sum(n) FROM reduced GROUP BY ALL").fetchall()
    leaked = []
    for key in KEYS:
        database.execute(f"SELECT split, count(DISTINCT {key}) FROM reduced GROUP BY split").fetchall()
        database.execute(
            f"CREATE TABLE by_{key} AS SELECT {key}, min(split) < max(split) AS leaks, "
            f"row_number() OVER () - 1 AS code FROM reduced GROUP BY {key}"
        )
        leaked.append(one_value(f"SELECT count(*) FROM by_{key} WHERE leaks"))
    codes = ", ".join(f"by_{key}.code AS {key}" for key in KEYS)
    joins = " ".join(f"JOIN by_{key} USING ({key})" for key in KEYS)
    combinations = database.execute(f"SELECT {codes} FROM (SELECT DISTINCT {keys} FROM reduced) {joins}").fetchnumpy()
    return leaked, list(combinations.values())


def count_blocks(columns):
    """Count the components of a graph that links each row's first identity to its others."""
    nodes_of_keys = []
    node_count = 0
    for codes in columns:
        nodes_of_keys.append(codes.astype(np.int64) + node_count)
        node_count += int(codes.max()) + 1
    first_key, *other_keys = nodes_of_keys
    ends = np.tile(first_key, len(other_keys))
    other_ends = np.concatenate(other_keys)
    graph = sparse.coo_array((np.ones(len(ends), bool), (ends, other_ends)), shape=(node_count, node_count))
    block_count, _ = csgraph.connected_components(graph, directed=False)
    return block_count


PEERS = {"pandas": with_pandas, "polars": with_polars, "duckdb": with_duckdb}


def main():
    peer, *paths = sys.argv[1:]
    leaked, columns = PEERS[peer](paths)
    print(json.dumps([int(count) for count in (*leaked, count_blocks(columns))]))


if __name__ == "__main__":
    main()
