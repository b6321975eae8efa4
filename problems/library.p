% An ordered library: each theorem follows from the formulas before it.

include('theories/sets.ax').
include('theories/relations.ax').
include('theories/lattices.ax').
include('theories/groups.ax').
include('theories/lists.ax').
