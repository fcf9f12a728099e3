import annotations.models.studies
import django.db.models.deletion
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):

    dependencies = [
        ('annotations', '0001_initial'),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name='Allowance',
            fields=[
                ('key', models.CharField(max_length=64, primary_key=True, serialize=False)),
                ('used', models.IntegerField(default=0)),
                ('ends_at', models.DateTimeField(db_index=True)),
            ],
        ),
        migrations.CreateModel(
            name='Calibration',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('name', models.CharField(max_length=200)),
                ('key', models.CharField(default=annotations.models.studies.new_key, max_length=24)),
                ('result', models.JSONField(null=True)),
                ('outdated', models.BooleanField(default=False)),
            ],
        ),
        migrations.CreateModel(
            name='MemberInvitation',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('role', models.PositiveSmallIntegerField(choices=[(1, 'Viewer'), (2, 'Editor'), (3, 'Owner')])),
                ('email', models.CharField(max_length=254)),
                ('mailed', models.BooleanField()),
                ('digest', models.CharField(max_length=64, unique=True)),
                ('expires_at', models.DateTimeField()),
            ],
        ),
        migrations.CreateModel(
            name='ScoreTally',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('scored', models.BooleanField()),
                ('note', models.TextField()),
                ('total', models.FloatField()),
                ('count', models.IntegerField()),
            ],
        ),
        migrations.CreateModel(
            name='Stage',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('number', models.PositiveIntegerField()),
                ('passages', models.PositiveIntegerField()),
                ('passages_left', models.PositiveIntegerField()),
                ('systems', models.JSONField()),
                ('looks', models.JSONField(default=list)),
                ('raters', models.CharField(default='', max_length=32)),
            ],
        ),
        migrations.CreateModel(
            name='StagedUpload',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('folder', models.TextField()),
                ('names', models.JSONField()),
                ('is_large', models.BooleanField()),
                ('settings', models.JSONField()),
                ('preview', models.JSONField(null=True)),
                ('result', models.JSONField(null=True)),
                ('created_at', models.DateTimeField(auto_now_add=True)),
            ],
            options={
                'verbose_name': 'upload',
            },
        ),
        migrations.CreateModel(
            name='StudyPlan',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('basis', models.JSONField()),
                ('result', models.JSONField(null=True)),
            ],
        ),
        migrations.AddField(
            model_name='job',
            name='started_by',
            field=models.ForeignKey(null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='+', to=settings.AUTH_USER_MODEL),
        ),
        migrations.AddField(
            model_name='project',
            name='purge_at',
            field=models.DateTimeField(null=True),
        ),
        migrations.AddField(
            model_name='study',
            name='planned_looks',
            field=models.PositiveIntegerField(null=True),
        ),
        migrations.AddField(
            model_name='studyitem',
            name='stage',
            field=models.PositiveIntegerField(db_default=1, null=True),
        ),
        migrations.AlterField(
            model_name='job',
            name='kind',
            field=models.CharField(choices=[('generate', 'Generate'), ('score', 'Score'), ('train', 'Train'), ('calibrate', 'Calibrate'), ('report', 'Report'), ('plan', 'Plan'), ('import', 'Import'), ('pack', 'Pack'), ('unpack', 'Unpack'), ('action', 'Action')], max_length=20),
        ),
        migrations.AddIndex(
            model_name='item',
            index=models.Index(condition=models.Q(('status', 'kept'), _negated=True), fields=['system', 'status', 'reason'], name='items_not_kept'),
        ),
        migrations.AddField(
            model_name='calibration',
            name='job',
            field=models.OneToOneField(on_delete=django.db.models.deletion.CASCADE, related_name='calibration', to='annotations.job'),
        ),
        migrations.AddField(
            model_name='calibration',
            name='project',
            field=models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='calibrations', to='annotations.project'),
        ),
        migrations.AddField(
            model_name='calibration',
            name='study',
            field=models.ForeignKey(null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='calibrations', to='annotations.study'),
        ),
        migrations.AddField(
            model_name='memberinvitation',
            name='invited_by',
            field=models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='+', to=settings.AUTH_USER_MODEL),
        ),
        migrations.AddField(
            model_name='memberinvitation',
            name='project',
            field=models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='member_invitations', to='annotations.project'),
        ),
        migrations.AddField(
            model_name='scoretally',
            name='metric',
            field=models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='tallies', to='annotations.metric'),
        ),
        migrations.AddField(
            model_name='scoretally',
            name='system',
            field=models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='+', to='annotations.system'),
        ),
        migrations.AddField(
            model_name='stage',
            name='study',
            field=models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.CASCADE, related_name='stages', to='annotations.study'),
        ),
        migrations.AddField(
            model_name='stagedupload',
            name='job',
            field=models.OneToOneField(null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='upload', to='annotations.job'),
        ),
        migrations.AddField(
            model_name='stagedupload',
            name='project',
            field=models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='uploads', to='annotations.project'),
        ),
        migrations.AddField(
            model_name='studyplan',
            name='job',
            field=models.OneToOneField(on_delete=django.db.models.deletion.CASCADE, related_name='plan', to='annotations.job'),
        ),
        migrations.AddField(
            model_name='studyplan',
            name='pilot',
            field=models.ForeignKey(null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='+', to='annotations.study'),
        ),
        migrations.AddField(
            model_name='studyplan',
            name='study',
            field=models.OneToOneField(on_delete=django.db.models.deletion.CASCADE, related_name='plan', to='annotations.study'),
        ),
        migrations.AddConstraint(
            model_name='stage',
            constraint=models.UniqueConstraint(fields=('study', 'number'), name='one_stage'),
        ),
    ]
