"""(0,1)-tables with given margins: existence, construction and optimization."""
