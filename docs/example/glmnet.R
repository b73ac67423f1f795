# A method in R: the elastic net, with its penalty chosen by cross-validation.
# Usage: Rscript glmnet.R TRAIN TEST OUT SEED [GROUPS]
suppressPackageStartupMessages(library(glmnet))

args <- commandArgs(trailingOnly = TRUE)
task <- Sys.getenv("HETBENCH_TASK")
set.seed(as.integer(args[4]))

# The target is read as text, so that classes such as 01 or NA keep their names.
train <- read.csv(args[1], check.names = FALSE, colClasses = c(target = "character"), na.strings = "", encoding = "UTF-8")
test <- as.matrix(read.csv(args[2], check.names = FALSE))
x <- as.matrix(train[-ncol(train)])
y <- if (task == "regression") as.numeric(train$target) else factor(train$target)

# The rows of one group, such as a patient, stay in one fold. Each class is spread evenly over the folds.
group <- if (length(args) >= 5) read.csv(args[5])$group else seq_along(y)
shuffled <- sample(length(y))
in_turn <- unique(group[shuffled[order(y[shuffled])]])
fold <- match(group, in_turn) %% min(5, length(in_turn)) + 1

family <- if (task == "regression") "gaussian" else if (nlevels(y) == 2) "binomial" else "multinomial"
model <- cv.glmnet(x, y, family = family, alpha = 0.5, foldid = fold)
predicted <- matrix(predict(model, test, s = "lambda.min", type = "response"), nrow(test))

# With two classes, glmnet gives only the second one's probability, which is enough.
colnames(predicted) <- if (task == "regression") "predicted" else tail(levels(y), ncol(predicted))
write.csv(predicted, args[3], row.names = FALSE)
