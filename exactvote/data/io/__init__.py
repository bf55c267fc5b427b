"""The reader: a source becomes an ``EncodedTable``, then ``RawVotes``, then ``SparseVotes``."""
