"""What a client can do, with one module for each topic. `client/table.py` makes each function a method.

A client over HTTP imports these modules for their signatures, so at import they load neither SQLAlchemy nor the engine.
They reach queries as `store.runs.page(...)`, and import the engine where they call it.
"""
