//! Finds, probes and supervises automated theorem provers.
