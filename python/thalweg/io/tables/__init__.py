"""Records in time, from text tables as people save them."""
