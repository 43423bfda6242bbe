"""`check`: audit a split."""

from groupaudit.commands.audit import audit, check_ignorable
from groupaudit.commands.loading import as_shown, load
from groupaudit.infer.draft import draft_layout
from groupaudit.output.destinations import refuse_reports_over_inputs, withdraw_earlier_reports
from groupaudit.output.files import write_text
from groupaudit.output.report import Report
from groupaudit.spec.audit import AuditSpec


def check(spec: AuditSpec) -> Report:
    policy = spec.policy
    check_ignorable(policy.ignore)
    named_inputs = [*spec.inputs.typed_paths, *filter(None, [policy.lock, spec.written.config_in_force])]
    refuse_reports_over_inputs(spec.reports, named_inputs)
    withdraw_earlier_reports(spec.reports, named_inputs)

    draft = draft_layout(spec)
    layout, data = load(draft)
    shown = as_shown(data, policy)
    lock_changes = None
    if policy.lock:
        from groupaudit.commands.lock import compare_with_lock

        lock_changes = compare_with_lock(policy.lock, draft, layout, data, shown)
    report = audit(data, shown=shown, strict=policy.strict, ignore=policy.ignore, lock_changes=lock_changes)

    for format, path in spec.reports:
        write_text(path, report.render(format))
    return report
