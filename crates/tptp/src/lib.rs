//! Reads, normalises and prints TPTP problems and libraries.
