"""The same audit as a script of one's own: peers.py pandas|polars|duckdb MANIFEST [MEMBERS]

Each makes sure that ids are unique, joins, counts identities and labels per side, finds the shared identities, and
gives SciPy the distinct combinations of keys to count blocks. None cleans values or reports rows.
"""

import json
import sys

import numpy as np
from scipy import sparse
from scipy.sparse import csgraph

KEYS = ["speaker", "device", "session"]


def with_pandas(paths):
    import pandas as pd

    tables = [pd.read_csv(p, dtype=str, engine="pyarrow") if p.endswith("csv") else pd.read_parquet(p) for p in paths]
    assert all(table["id"].is_unique for table in tables)
    rows = tables[0].merge(tables[1], on="id") if tables[1:] else tables[0]
    rows = pd.DataFrame({name: rows[name].factorize()[0] for name in [*KEYS, "split", "label"]})
    rows.value_counts(["split", "label"])
    placed = [rows[[key, "split"]].drop_duplicates() for key in KEYS]
    for each in placed:
        each["split"].value_counts()
    return [each.iloc[:, 0].value_counts().gt(1).sum() for each in placed], [rows[key].to_numpy() for key in KEYS]


def with_polars(paths):
    import polars as pl

    scans = [pl.scan_csv(p, infer_schema=False) if p.endswith("csv") else pl.scan_parquet(p) for p in paths]
    joined = scans[0].join(scans[1], on="id", validate="1:1") if scans[1:] else scans[0]
    codes = [
        pl.col(name).cast(pl.String).cast(pl.Categorical(pl.Categories(name))).to_physical()
        for name in [*KEYS, "split"]
    ]
    rows = joined.select(*codes, "label", *["id"] * (len(scans) == 1)).collect()
    assert scans[1:] or rows["id"].n_unique() == len(rows)
    rows.group_by("split", "label").len()
    placed = [rows.select(key, "split").unique() for key in KEYS]
    for each in placed:
        each["split"].value_counts()
    shared = [(each.to_series().value_counts()["count"] > 1).sum() for each in placed]
    return shared, [column.to_numpy() for column in rows.select(KEYS).unique()]


def with_duckdb(paths):
    import duckdb

    db, keys = duckdb.connect(), ", ".join(KEYS)
    db.execute("SET enable_progress_bar = false")
    for number, path in enumerate(paths):
        reader = f"read_csv('{path}', all_varchar = true)" if path.endswith("csv") else f"read_parquet('{path}')"
        db.execute(f"CREATE TABLE t{number} AS SELECT COLUMNS('^(id|split|label|{'|'.join(KEYS)})$') FROM {reader}")
        assert db.execute(f"SELECT count(DISTINCT id) = count(*) FROM t{number}").fetchone()[0]
    source = "t0 JOIN t1 USING (id)" if paths[1:] else "t0"
    db.execute(f"CREATE TABLE reduced AS SELECT {keys}, split, label, count(*) AS n FROM {source} GROUP BY ALL")
    db.execute("SELECT split, label, sum(n) FROM reduced GROUP BY ALL").fetchall()
    shared = []
    for key in KEYS:
        db.execute(f"SELECT split, count(DISTINCT {key}) FROM reduced GROUP BY split").fetchall()
        db.execute(
            f"CREATE TABLE by_{key} AS SELECT {key}, min(split) < max(split) AS leaks, "
            f"row_number() OVER () - 1 AS code FROM reduced GROUP BY {key}"
        )
        shared.append(db.execute(f"SELECT count(*) FROM by_{key} WHERE leaks").fetchone()[0])
    codes, joins = (f"by_{key}.code AS {key}" for key in KEYS), (f"JOIN by_{key} USING ({key})" for key in KEYS)
    query = f"SELECT {', '.join(codes)} FROM (SELECT DISTINCT {keys} FROM reduced) {' '.join(joins)}"
    return shared, list(db.execute(query).fetchnumpy().values())


def blocks(columns):
    nodes, size = [], 0
    for codes in columns:
        nodes.append(codes.astype(np.int64) + size)
        size += int(codes.max()) + 1
    ends = np.tile(nodes[0], len(nodes) - 1), np.concatenate(nodes[1:])
    return csgraph.connected_components(sparse.coo_array((np.ones(len(ends[0]), bool), ends), (size, size)), False)[0]


if __name__ == "__main__":
    shared, columns = globals()[f"with_{sys.argv[1]}"](sys.argv[2:])
    print(json.dumps([*map(int, shared), int(blocks(columns))]))
