from logicgraph.cli import run

run()
