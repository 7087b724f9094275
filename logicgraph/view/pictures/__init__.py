"""Results as pictures, in SVG or as trees of text."""
