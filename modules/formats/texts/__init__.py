"""Sources of text: plain files, web pages, office files and tables."""
