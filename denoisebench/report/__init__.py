"""From a `Run` to something to read.

`sections` builds one `Document`, and `terminal`, `markdown`, `html`, `latex` and `figures` show it.
"""
