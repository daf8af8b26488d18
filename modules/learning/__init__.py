"""Learning algorithms. They know arrays and nothing of documents."""
