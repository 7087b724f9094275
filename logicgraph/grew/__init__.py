"""Translates the grammars and requests of Grew into rule files and patterns.

`syntax` and `grammar` read a grammar. `strategies` walks it from its main strategy, and has each
rule translated by `requests` and `commands`. `translation` puts the file together.
"""
