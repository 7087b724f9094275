from logicgraph.cli import main

main()
