; Small functions whose profile a pass of LLVM 22 damages. docs/opt-plugin.md has the commands.

declare void @work()
declare void @found()
declare void @missed()
declare i1 @test()

; 25 trips. Unrolling by 4 leaves one exit test in four, with its old weights.
define void @constant_trips() !prof !0 {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  call void @work()
  %next = add nuw i32 %i, 1
  %again = icmp ult i32 %next, 25
  br i1 %again, label %loop, label %done, !prof !{!"branch_weights", i32 2400, i32 100}
done:
  ret void
}

; 20 trips on average. With the remainder first, the unrolled loop keeps the old latch's weights.
define void @runtime_trips(i64 %count) !prof !0 {
entry:
  br label %loop
loop:
  %left = phi i64 [ %count, %entry ], [ %fewer, %loop ]
  call void @work()
  %fewer = add i64 %left, -1
  %finished = icmp eq i64 %fewer, 0
  br i1 %finished, label %done, label %loop, !prof !{!"branch_weights", i32 100, i32 1900}
done:
  ret void
}

; The search always succeeds, in 2 of at most 3 tries on average. Unrolled in full, each try keeps
; its even chance, and an eighth of the entries take the exit that none took.
define void @short_search() !prof !0 {
entry:
  br label %try
try:
  %i = phi i32 [ 0, %entry ], [ %next, %retry ]
  %hit = call i1 @test()
  br i1 %hit, label %yes, label %retry, !prof !{!"branch_weights", i32 100, i32 100}
retry:
  %next = add nuw i32 %i, 1
  %again = icmp ult i32 %next, 3
  br i1 %again, label %try, label %no, !prof !{!"branch_weights", i32 100, i32 0}
yes:
  call void @found()
  ret void
no:
  call void @missed()
  ret void
}

; Half of the entries leave at once. Their share of the trips, a tenth, becomes their share of the
; entries when the test is hoisted.
define void @invariant_exit(i1 %skip) !prof !0 {
entry:
  br label %loop
loop:
  br i1 %skip, label %skipped, label %body, !prof !{!"branch_weights", i32 50, i32 450}
body:
  %again = call i1 @test()
  br i1 %again, label %loop, label %done, !prof !{!"branch_weights", i32 400, i32 50}
skipped:
  call void @missed()
  ret void
done:
  ret void
}

; Only the loop with %search set can leave early. Both versions keep the weights of the mixture.
define void @invariant_choice(i1 %search) !prof !0 {
entry:
  br label %loop
loop:
  call void @work()
  br i1 %search, label %look, label %latch, !prof !{!"branch_weights", i32 500, i32 500}
look:
  %hit = call i1 @test()
  br i1 %hit, label %yes, label %latch, !prof !{!"branch_weights", i32 50, i32 450}
latch:
  %again = call i1 @more()
  br i1 %again, label %loop, label %done, !prof !{!"branch_weights", i32 900, i32 50}
yes:
  call void @found()
  ret void
done:
  ret void
}
declare i1 @more()

; Rotation splits the header's weights as if the loop had no other exit.
define void @second_exit() !prof !0 {
entry:
  br label %header
header:
  %again = call i1 @more()
  br i1 %again, label %body, label %no, !prof !{!"branch_weights", i32 300, i32 25}
body:
  %hit = call i1 @test()
  br i1 %hit, label %yes, label %latch, !prof !{!"branch_weights", i32 75, i32 225}
latch:
  call void @work()
  br label %header
yes:
  call void @found()
  ret void
no:
  call void @missed()
  ret void
}

; The branches that replace the switch get no weights.
define void @skewed_switch(i32 %kind) !prof !0 {
entry:
  switch i32 %kind, label %usual [ i32 7, label %rare ], !prof !{!"branch_weights", i32 90, i32 10}
usual:
  call void @work()
  ret void
rare:
  call void @found()
  ret void
}

!0 = !{!"function_entry_count", i64 100}
