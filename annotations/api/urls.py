from django.urls import path
from rest_framework.routers import SimpleRouter

from annotations.api.views import (
    account,
    calibrations,
    items,
    jobs,
    members,
    payments,
    plans,
    projects,
    prolific,
    raters,
    reports,
    schema,
    scores,
    studies,
    systems,
    team,
    trainings,
    uploads,
)

_PROJECT = "projects/<int:pk>"
_STUDY = "studies/<int:pk>"

router = SimpleRouter(use_regex_path=False)
router.register("projects", projects.ProjectViewSet, "project")
router.register(f"{_PROJECT}/members", members.ProjectMembersViewSet, "project-members")
router.register(f"{_PROJECT}/invitations", members.ProjectInvitationsViewSet, "project-invitations")
router.register(f"{_PROJECT}/uploads", uploads.ProjectUploadsViewSet, "project-uploads")
router.register(f"{_PROJECT}/items", items.ProjectItemsViewSet, "project-items")
router.register(f"{_PROJECT}/systems", systems.ProjectSystemsViewSet, "project-systems")
router.register(f"{_PROJECT}/metrics", scores.ProjectMetricsViewSet, "project-metrics")
router.register(f"{_PROJECT}/trainings", trainings.ProjectTrainingsViewSet, "project-trainings")
router.register(f"{_PROJECT}/jobs", jobs.ProjectJobsViewSet, "project-jobs")
router.register(f"{_PROJECT}/studies", studies.ProjectStudiesViewSet, "project-studies")

router.register("members", members.MemberViewSet, "member")
router.register("invitations", members.InvitationViewSet, "invitation")
router.register("uploads", uploads.UploadViewSet, "upload")
router.register("inputs", items.InputViewSet, "input")
router.register("systems", systems.SystemViewSet, "system")
router.register("systems/<int:pk>/items", systems.SystemItemsViewSet, "system-items")
router.register("trainings", trainings.TrainingViewSet, "training")
router.register("jobs", jobs.JobViewSet, "job")

router.register("studies", studies.StudyViewSet, "study")
router.register(f"{_STUDY}/raters", raters.StudyRatersViewSet, "study-raters")
router.register(f"{_STUDY}/remarks", raters.StudyRemarksViewSet, "study-remarks")
router.register(f"{_STUDY}/links", raters.PersonalLinksViewSet, "study-links")
router.register(f"{_STUDY}/reports", reports.StudyReportsViewSet, "study-reports")
router.register(
    f"{_STUDY}/calibrations", calibrations.StudyCalibrationsViewSet, "study-calibrations"
)
router.register(f"{_STUDY}/trainings", trainings.StudyTrainingsViewSet, "study-trainings")
router.register(f"{_STUDY}/team", team.TeamViewSet, "study-team")
router.register(f"{_STUDY}/adjudication", team.StudyAdjudicationViewSet, "study-adjudication")
router.register("adjudications", team.AdjudicationViewSet, "adjudication")
router.register("raters", raters.RaterViewSet, "rater")
router.register("reports", reports.ReportViewSet, "report")
router.register("calibrations", calibrations.CalibrationViewSet, "calibration")

router.register("studies", prolific.ListingViewSet, "listing")
router.register(f"{_STUDY}/prolific/submissions", prolific.SubmissionViewSet, "submission")
router.register(f"{_STUDY}/prolific/due", prolific.ParticipantsDueViewSet, "participants-due")
router.register(f"{_STUDY}/prolific", payments.QuoteViewSet, "quote")
router.register(f"{_STUDY}/prolific/payments", payments.PaymentViewSet, "payment")

app_name = "api"
urlpatterns = [
    *router.urls,
    path("openapi.json", schema.openapi_json, name="schema"),
    path("account/", account.AccountView.as_view()),
    path("account/token/", account.TokenView.as_view()),
    path("account/join/", account.JoinView.as_view()),
    path("presets/", studies.PresetsView.as_view()),
    path("archives/", projects.ArchiveImportView.as_view()),
    path("jobs/<int:pk>/archive.zip", projects.ArchiveDownloadView.as_view()),
    path(
        f"{_PROJECT}/inputs/",
        items.ProjectInputsViewSet.as_view({"get": "list", "delete": "destroy_all"}),
    ),
    path(f"{_PROJECT}/choices/", scores.ProjectChoicesView.as_view()),
    path(f"{_PROJECT}/scores/", scores.ScoresView.as_view()),
    path(f"{_PROJECT}/comparison/", scores.ComparisonView.as_view()),
    path(f"{_PROJECT}/comparison/<path:name>", scores.ComparisonFileView.as_view()),
    path(f"{_PROJECT}/scores/cost/", scores.JudgeCostView.as_view()),
    path(f"{_PROJECT}/prolific/token/", prolific.ProlificTokenView.as_view()),
    path(f"{_STUDY}/plan/", plans.PlanView.as_view()),
    path(f"{_STUDY}/plan/apply/", plans.ApplyPlanView.as_view()),
    path(f"{_STUDY}/invitations/", raters.InviteRatersView.as_view()),
    path(f"{_STUDY}/preferences.jsonl", trainings.StudyPreferencesView.as_view()),
    path("reports/<int:pk>/<path:name>", reports.ReportFileView.as_view()),
    path("trainings/<int:pk>/curves.pdf", trainings.TrainingCurvesView.as_view()),
    path("calibrations/<int:pk>/<path:name>", calibrations.CalibrationFileView.as_view()),
]
