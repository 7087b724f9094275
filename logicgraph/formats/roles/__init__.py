"""Semantic roles: column files, PropBank pointers, Universal Propositions and FrameNet."""
