"""Reading clinical tables as each source writes them, and matching their ids to the names of samples."""
