"""Finds the annotations that are most unlike the rest of a corpus.

    parts -> words -> questions -> candidates -> weighing -> ranking

Each annotation is a question, whose candidates get votes from the other words in its contexts.
A suspect is a word at which a rival beats the annotation.
"""
