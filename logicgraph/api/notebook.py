"""How objects show themselves in Jupyter."""


class Drawn:
    def _repr_html_(self) -> str | None:
        from logicgraph.api.drawing import preview  # which imports all that can be drawn

        return preview(self)
