"""Files and objects become tables here. Nothing above this package knows how a table was saved."""
