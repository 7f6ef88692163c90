//! The environment variables that Scoria reads.
