"""How operations are carried out on the database. A client over HTTP never loads this package.

Each `@operation` in `client/operations` has a function here, with the same name and in a module of the same name. It
takes a `Context` and then every argument, already checked, so it repeats no default. The other modules serve those.
"""
