"""Shows annotations in a browser. The served page, the HTML file and Jupyter share one script and one style sheet."""
