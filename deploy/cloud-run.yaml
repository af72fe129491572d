# Replace IMAGE, PROJECT, REGION, INSTANCE and the plain values below; see docs/reference/deployment.md.
#   gcloud run services replace deploy/cloud-run.yaml --region REGION
apiVersion: serving.knative.dev/v1
kind: Service
metadata:
  name: supplier-bot
spec:
  template:
    metadata:
      annotations:
        # Workers run after a request is acknowledged, so they need CPU between requests and an instance that stays.
        run.googleapis.com/cpu-throttling: "false"
        autoscaling.knative.dev/minScale: "1"
        autoscaling.knative.dev/maxScale: "2"
        run.googleapis.com/execution-environment: gen2
        run.googleapis.com/cloudsql-instances: PROJECT:REGION:INSTANCE
    spec:
      serviceAccountName: supplier-bot@PROJECT.iam.gserviceaccount.com
      containers:
        - image: IMAGE
          ports:
            - containerPort: 3000
          resources:
            limits:
              cpu: "1"
              memory: 1Gi
          env:
            - name: APPROVAL_CHANNEL
              value: supplier-approvals
            - name: GROUP_DIRECTORS
              value: dana@example.com,dev@example.com
            - name: GROUP_ADMINS
              value: you@example.com
            # The service's own address. Links to the dashboard, and those in mail, begin with it.
            - name: PUBLIC_URL
              value: https://suppliers.example.com
            # An instance's disk is lost when it stops, so the store must be PostgreSQL:
            # postgresql://USER:PASSWORD@/NAME?host=/cloudsql/PROJECT:REGION:INSTANCE
            - name: DATABASE_URL
              valueFrom:
                secretKeyRef: { name: database-url, key: latest }
            # Pinned: the ledger opens only with the key that it was written with.
            - name: LEDGER_SIGNING_KEY
              valueFrom:
                secretKeyRef: { name: ledger-signing-key, key: "1" }
            - name: SLACK_BOT_TOKEN
              valueFrom:
                secretKeyRef: { name: slack-bot-token, key: latest }
            - name: SLACK_APP_TOKEN
              valueFrom:
                secretKeyRef: { name: slack-app-token, key: latest }
            # Optional.
            - name: GEMINI_API_KEY
              valueFrom:
                secretKeyRef: { name: gemini-api-key, key: latest }
          startupProbe:
            httpGet: { path: /health }
            periodSeconds: 5
            timeoutSeconds: 5
            failureThreshold: 48
          # Patient: /health also fails while Slack or the database is down, and the bot recovers from that by itself.
          livenessProbe:
            httpGet: { path: /health }
            periodSeconds: 30
            timeoutSeconds: 10
            failureThreshold: 10
