"""Tables whose columns come with types: Parquet, Arrow, NumPy, and objects in memory."""
