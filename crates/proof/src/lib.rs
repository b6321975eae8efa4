//! Checks provers' derivations against a problem, and gives the verdict.
