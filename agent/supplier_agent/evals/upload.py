"""Sends a report to LangSmith as one trace, with a child run for each case."""

from dataclasses import dataclass, field
from typing import Any

from supplier_agent.evals.report import Report, Result
from supplier_agent.text.errors import Unavailable
from supplier_agent.text.redaction import redact


@dataclass(frozen=True)
class Uploader:
    api_key: str = field(repr=False)
    endpoint: str | None
    project: str
    show_text: bool

    def send(self, report: Report) -> None:
        from langsmith import Client, RunTree
        from langsmith.utils import LangSmithError
        from urllib3 import Retry

        failures: list[Exception] = []  # The client only logs a refused upload.
        client = Client(
            api_url=self.endpoint,
            api_key=self.api_key,
            info={},
            auto_batch_tracing=False,
            retry_config=Retry(total=0),
            tracing_sampling_rate=1,
            omit_traced_runtime_info=True,
            tracing_error_callback=failures.append,
        )
        root = RunTree(name="evaluation", session_name=self.project, tags=["eval"], ls_client=client)
        runs = [root]
        for result in report.results:
            runs.append(root.create_child(redact(result.name), tags=[result.verdict]))
            runs[-1].end(outputs=self._outputs(result))
        root.end(outputs=report.headline())
        try:
            client.multipart_ingest(create=[run.model_dump(include=_SENT) for run in runs])
        except LangSmithError as error:
            failures.append(error)
        finally:
            client.close()
        if failures:
            raise Unavailable(
                "LangSmith did not take the results. Check LANGSMITH_API_KEY, LANGSMITH_ENDPOINT and the network."
            )

    def _outputs(self, result: Result) -> dict[str, Any]:
        row = result.as_json()
        outputs = {"verdict": row["verdict"], **row["scores"]}
        if self.show_text:
            outputs |= {"outcome": redact(row["outcome"]), "faults": [redact(fault) for fault in row["faults"]]}
        return outputs


_SENT = {
    *("id", "trace_id", "parent_run_id", "dotted_order", "session_name"),
    *("name", "run_type", "tags", "start_time", "end_time", "inputs", "outputs"),
}
