from annotations.models import prolific
from annotations.models.jobs import Chunk, Job, WorkerSignal
from annotations.models.material import Input, Item, Metric, Passage, Score, System
from annotations.models.plans import StudyPlan
from annotations.models.projects import ApiToken, Membership, Project, Role
from annotations.models.raters import Assignment, ImportedResponse, Invitation, Rater, Release, Step
from annotations.models.sent_forms import SentForm
from annotations.models.studies import Report, Stage, Study, StudyItem, Task, TaskItem, Workload
from annotations.models.tallies import ScoreTally
from annotations.models.team import TeamTask
from annotations.models.training import Calibration, CurvePoint, Training
from annotations.models.uploads import StagedUpload

__all__ = [
    "ApiToken",
    "Assignment",
    "Calibration",
    "Chunk",
    "CurvePoint",
    "ImportedResponse",
    "Input",
    "Invitation",
    "Item",
    "Job",
    "Membership",
    "Metric",
    "Passage",
    "Project",
    "Rater",
    "Release",
    "Report",
    "Role",
    "Score",
    "ScoreTally",
    "SentForm",
    "Stage",
    "StagedUpload",
    "Step",
    "Study",
    "StudyItem",
    "StudyPlan",
    "System",
    "Task",
    "TaskItem",
    "TeamTask",
    "Training",
    "WorkerSignal",
    "Workload",
    "prolific",
]
