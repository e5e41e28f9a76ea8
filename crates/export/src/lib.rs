//! Writes session2vec's vectors and synonyms for other programs.
