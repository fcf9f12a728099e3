"""Reports and learned metrics record whose data they hold. For earlier ones it stays unknown."""

from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("annotations", "0009_comparisons"),
    ]

    operations = [
        migrations.AddField(
            model_name="calibration",
            name="raters_read",
            field=models.JSONField(null=True),
        ),
        migrations.AddField(
            model_name="report",
            name="raters_read",
            field=models.JSONField(null=True),
        ),
    ]
