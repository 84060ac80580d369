"""What a `Run` displays in a notebook."""

from denoisebench.results.run import Run


class NotebookRun(Run):
    """A run that shows its findings and tables when a notebook displays it."""

    @classmethod
    def of(cls, run: Run) -> "NotebookRun":
        """The same run."""
        return cls(run.rows, run.manifest, run.previews, run.tracebacks, run.folder)

    def _repr_html_(self) -> str:
        from denoisebench.report.html import template
        from denoisebench.report.sections.outline import compose

        return template("notebook.html").render(document=compose(self, brief=True))
