"""Word meaning learned from unlabelled text: semantic spaces, clusters and topics."""
