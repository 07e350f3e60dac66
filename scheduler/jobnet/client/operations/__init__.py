"""What a client can do: each operation's route, role, signature and docstring, and the types of its results.

There is one module for each topic, and `client/table.py` makes each operation a method. An `@operation` has no body:
the function of the same name, in the module of the same name in `client/implementations`, does the work.
A client over HTTP loads these modules, so they import neither the store nor the engine.
"""
